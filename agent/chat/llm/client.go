package llm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/version"
	"omicos/internal/web"
)

const (
	// silence is how long a server may send nothing. One on a CPU takes minutes to read a long prompt.
	silence = 10 * time.Minute
	// mostPayload bounds a reply's text, reasoning and arguments together, in bytes.
	mostPayload = 4 << 20
)

// Client reaches one model.
type Client struct {
	Model     config.Model
	Key       string
	Transport http.RoundTripper
}

// format is one exchange in one wire format.
type format interface {
	// prepare sets the headers, and returns the path below the server's address and the body.
	prepare(c Client, request Request, header http.Header) (path string, body any)
	// take reads one event's data. It returns any new text, and how much the event added in all.
	take(data []byte) (text string, size int, err error)
	reply() Reply
}

// Stream makes one request, and gives onText each piece of the reply as it comes.
// Even with an error, the reply holds the text so far.
func (c Client) Stream(ctx context.Context, request Request, onText func(string)) (Reply, error) {
	var wire format = new(openAI)
	if c.Model.API == config.Anthropic {
		wire = new(anthropic)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(silence, func() { cancel(&Error{Message: "the server sent nothing for 10 minutes"}) })
	defer watchdog.Stop()

	response, err := c.post(ctx, wire, request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	var whole strings.Builder
	payload := 0
	err = events(response.Body, func(data []byte) error {
		watchdog.Reset(silence)
		text, size, err := wire.take(data)
		if text != "" {
			whole.WriteString(text)
			onText(text)
		}
		if payload += size; payload > mostPayload {
			return &Error{Message: "the reply went on for over 4 MB"}
		}
		return err
	})
	reply := wire.reply()
	reply.Role, reply.Text = Assistant, whole.String()
	_, reported := errors.AsType[*Error](err)
	switch {
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case reported:
		return reply, err
	case reply.Ending == unended:
		return reply, &Error{Kind: Passing, Message: "the server's reply broke off"}
	}
	return reply, nil
}

func (c Client) post(ctx context.Context, wire format, request Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"omicos/" + version.Number}}
	path, body := wire.prepare(c, request, header)
	data, err := jsonx.Marshal(body)
	if err != nil {
		return nil, err
	}
	address := endpoint(c.Model.URL, path)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	post.Header = header
	response, err := (&http.Client{Transport: c.Transport, CheckRedirect: web.NoRedirects}).Do(post)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, unreachable(address, err)
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, refusal(address, response)
}

// endpoint takes a server's address as its documentation may give it: bare, with /v1, or with the whole path.
func endpoint(base, path string) string {
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), path)
	_, rest, _ := strings.Cut(base, "://")
	if !strings.Contains(rest, "/") || path == messagesPath && !strings.HasSuffix(rest, "/v1") {
		base += "/v1"
	}
	return base + path
}

// events passes on the data of each server-sent event, until each returns an error.
func events(stream io.Reader, each func(data []byte) error) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 2*mostPayload)
	var data []byte
	for lines.Scan() {
		if value, found := bytes.CutPrefix(lines.Bytes(), []byte("data:")); found && len(data) < 2*mostPayload {
			data = append(append(data, value...), '\n')
		} else if len(lines.Bytes()) == 0 && len(data) > 0 {
			if err := each(bytes.TrimSpace(data)); err != nil {
				return err
			}
			data = data[:0]
		}
	}
	return lines.Err()
}
