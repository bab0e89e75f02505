package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/version"
)

const maxRedirects = 5

// Request asks for a file, or for the rest of one.
type Request struct {
	URL string
	// Origins are those that a redirect may lead to, beside the URL's own.
	Origins []string
	// Offset, if above zero, resumes the file that an earlier Body described with this Total and ETag.
	Offset, Total int64
	ETag          string
}

// Body is a file from the request's offset on. Reading it ends in io.EOF only if the server ended it properly.
type Body struct {
	// Total is the size of the whole file, or -1 if the server does not say.
	Total int64
	// ETag is empty unless it is a strong one.
	ETag string
	// Unframed means that the server marks the end only by hanging up, so a cut looks like the end.
	Unframed bool

	stream   io.ReadCloser
	ctx      context.Context
	stop     context.CancelCauseFunc
	silence  *time.Timer
	patience time.Duration
}

// Get starts a download. No error of it, or of its Body, holds a query string.
func (c *Client) Get(ctx context.Context, request Request) (*Body, error) {
	if request.Offset > 0 && (request.ETag == "" || request.Total <= request.Offset) {
		return nil, errors.New("the server gave no strong ETag or no size, so this download cannot be resumed safely; cancel it and start anew")
	}
	body := &Body{patience: c.patience, stream: http.NoBody}
	body.ctx, body.stop = context.WithCancelCause(ctx)
	body.silence = time.AfterFunc(c.patience, func() {
		body.stop(fmt.Errorf("the server sent nothing for %s", human.Duration(c.patience)))
	})
	response, err := c.follow(body.ctx, request)
	if err == nil {
		body.stream = response.Body
		err = body.accept(request, response)
	}
	if err != nil {
		_ = body.Close()
		return nil, err
	}
	body.silence.Stop()
	return body, nil
}

// follow handles redirects itself, since http.Client would put signed links into errors and into the Referer header.
func (c *Client) follow(ctx context.Context, request Request) (*http.Response, error) {
	link, err := Parse(request.URL)
	if err != nil {
		return nil, err
	}
	origins, err := Origins(link, request.Origins)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept-Encoding": {"identity"}, "User-Agent": {"omicos/" + version.Number}}
	if request.Offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", request.Offset))
		header.Set("If-Range", request.ETag)
	}
	for range maxRedirects + 1 {
		response, err := c.transport.RoundTrip((&http.Request{Method: http.MethodGet, URL: link, Header: header}).WithContext(ctx))
		if err != nil {
			return nil, unreachable(ctx, link, err)
		}
		location := response.Header.Get("Location")
		if response.StatusCode/100 != 3 || location == "" {
			return response, nil
		}
		_ = response.Body.Close()
		if link, err = link.Parse(location); err == nil {
			link, err = Parse(link.String())
		}
		if err != nil {
			return nil, errors.New("the server redirects to something other than a plain https:// URL")
		}
		if !slices.Contains(origins, origin(link)) {
			return nil, fmt.Errorf("the server redirects to %s, which is not approved; if you trust it, start again with --allow-origin %[1]s", origin(link))
		}
	}
	return nil, fmt.Errorf("the server redirects more than %d times", maxRedirects)
}

func unreachable(ctx context.Context, link *url.URL, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	advice := "if this machine needs a proxy, set HTTPS_PROXY"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		advice = "if your site has its own authority, name its bundle in SSL_CERT_FILE, or in ca_bundle under [data]"
	}
	// A malformed answer is quoted in the error, and may echo the request.
	cause, _, _ := strings.Cut(err.Error(), `"`)
	return fmt.Errorf("cannot fetch from %s: %s; %s", origin(link), strings.TrimRight(cause, ": "), advice)
}

func (b *Body) accept(request Request, response *http.Response) error {
	b.Total = response.ContentLength
	if tag := response.Header.Get("ETag"); len(tag) >= 2 && tag[0] == '"' && strings.HasSuffix(tag, `"`) {
		b.ETag = tag
	}
	status, resuming := response.StatusCode, request.Offset > 0
	answer := fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))
	switch encoding := strings.Join(response.Header.Values("Content-Encoding"), ","); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return errors.New(answer + "; the file needs a login, or its signed link has expired")
	case status != http.StatusOK && (status != http.StatusPartialContent || !resuming):
		return errors.New(answer)
	case encoding != "" && !strings.EqualFold(encoding, "identity"):
		return errors.New("the server compresses the file in transit though asked not to, so its bytes cannot be checked")
	case !resuming:
		b.Unframed = b.Total < 0 && response.ProtoMajor == 1 && len(response.TransferEncoding) == 0
		return nil
	case b.ETag != request.ETag:
		return errors.New("the file has changed on the server (its ETag differs); cancel this download and start anew")
	case status == http.StatusOK:
		return errors.New("the server ignored the range and sent the whole file; cancel this download and start anew")
	case response.Header.Get("Content-Range") != fmt.Sprintf("bytes %d-%d/%d", request.Offset, request.Total-1, request.Total):
		return errors.New("the server sent another range than was asked for; cancel this download and start anew")
	}
	b.Total = request.Total
	return nil
}

func (b *Body) Read(buffer []byte) (int, error) {
	b.silence.Reset(b.patience)
	n, err := b.stream.Read(buffer)
	b.silence.Stop()
	switch {
	case err != nil && b.ctx.Err() != nil:
		err = context.Cause(b.ctx)
	case err != nil && !errors.Is(err, io.EOF):
		err = errors.New("the connection was cut before the end of the file")
	}
	return n, err
}

// Close ends the download.
func (b *Body) Close() error {
	b.silence.Stop()
	defer b.stop(nil)
	return b.stream.Close()
}
