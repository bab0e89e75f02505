// Package cloud buys and manages OmicOS cloud subscriptions. Nothing else in omicos needs it or
// contacts the store. Its requests have been tried only against the mock beside it.
package cloud

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/web"
)

// DefaultBase is the official store.
const DefaultBase = "https://auth.omicos.cn"

const (
	requestTimeout = 20 * time.Second
	mostReplyBytes = 8 << 20
)

// Client reaches one store for one user. Its state is in files, which all of the user's terminals share.
type Client struct {
	base, folder string
	attended     bool
	timeout      time.Duration
	now          func() time.Time
}

// New returns a client of the store at base, or of the default one, that keeps its state in folder.
// Unless a person is at the terminal, it neither logs in nor changes anything that costs money.
func New(base, folder string, attended bool) (*Client, error) {
	address, err := url.Parse(cmp.Or(base, DefaultBase))
	if err != nil || !web.Private(address) || address.User != nil || strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
		return nil, errors.New("the store's address must be a bare origin such as https://store.example, with http only on this machine")
	}
	return &Client{base: address.Scheme + "://" + strings.ToLower(address.Host), folder: folder, attended: attended, timeout: requestTimeout, now: time.Now}, nil
}

var (
	// errUnreached marks a request that never left, and errUnanswered one that the store may or may not have acted on.
	errUnreached  = errors.New("cannot be reached")
	errUnanswered = errors.New("no whole answer from the store")
)

// Passing reports whether a failure is the network's or the store's own, so that asking again may help.
func Passing(err error) bool { return errors.Is(err, errUnreached) || errors.Is(err, errUnanswered) }

// request is one exchange. A body makes it a POST; noBody is a POST without one.
type request struct {
	path   string
	body   any
	public bool
}

type noBody struct{}

func (c *Client) send(ctx context.Context, token string, r request, into any) error {
	method, content := http.MethodPost, []byte(nil)
	if r.body == nil {
		method = http.MethodGet
	} else if _, empty := r.body.(noBody); !empty {
		content = jsonx.Raw(r.body)
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	sent, err := http.NewRequestWithContext(ctx, method, c.base+r.path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	sent.Header.Set("Accept", "application/json")
	if content != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	if !r.public {
		sent.Header.Set("Authorization", "Bearer "+token)
	}
	transport := web.Transport(os.Environ())
	transport.DisableKeepAlives = true // on a connection of its own, a request is never sent a second time
	reply, err := (&http.Client{Transport: transport, Timeout: c.timeout, CheckRedirect: web.NoRedirects}).Do(sent)
	if err != nil && !connected.Load() {
		return fmt.Errorf("the store at %s %w: %w", c.base, errUnreached, errors.Unwrap(err))
	} else if err != nil {
		return fmt.Errorf("%w: %w", errUnanswered, errors.Unwrap(err))
	}
	defer func() { _ = reply.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(reply.Body, mostReplyBytes))
	if !r.public {
		data = bytes.ReplaceAll(data, []byte(token), []byte("[token]"))
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		return refusal(reply.StatusCode, data)
	}
	if err == nil && into != nil {
		err = jsonx.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnanswered, err)
	}
	return nil
}

func refusal(status int, data []byte) error {
	var reply struct {
		Detail  any    `json:"detail"`
		Message string `json:"message"`
	}
	_ = jsonx.Unmarshal(data, &reply)
	if nested, ok := reply.Detail.(map[string]any); ok {
		reply.Detail = nested["message"]
	}
	detail, _ := reply.Detail.(string)
	reason := human.Headline(cmp.Or(detail, reply.Message, fmt.Sprint("HTTP ", status, " ", http.StatusText(status))), 500)
	switch {
	case status < http.StatusBadRequest:
		return fmt.Errorf("%w: it redirects elsewhere, which is never followed", errUnanswered)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return fmt.Errorf("%w: %s", errUnanswered, reason)
	case status == http.StatusUnauthorized:
		return op.Errorf(op.Denied, "the store says: %s; log in again", reason)
	}
	return op.Errorf(op.Invalid, "the store says: %s", reason)
}
