package llm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
)

// Kind says what may help after an Error.
type Kind uint8

// The kinds.
const (
	// Lasting will not pass until the user changes something.
	Lasting Kind = iota
	// Passing is a rate limit, an overloaded server or a broken connection.
	Passing
	// Full means that the request does not fit the model's context.
	Full
)

// Error is a failure of a server, or of the way to it. Its message may quote the server, and so a key.
type Error struct {
	Kind    Kind
	Message string
	// Wait is the pause that the server asked for, if any.
	Wait time.Duration
}

func (e *Error) Error() string { return e.Message }

func unreachable(address string, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return &Error{Kind: Passing, Message: "the server closed the connection"}
	}
	return &Error{Message: fmt.Sprintf("cannot reach %s (%v); check that the server runs, and any proxy", address, err)}
}

// refusal explains an answer that is not a stream.
func refusal(address string, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	status := response.StatusCode
	passing := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
	problem := classify(body, passing)
	problem.Message = strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", status, problem.Message), ": ")
	switch {
	case status == http.StatusRequestEntityTooLarge:
		problem.Kind = Full
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		problem.Message += "; check the key that key_env names"
	case status == http.StatusNotFound:
		problem.Message += "; check the model's name, and the url: " + address
	case status < 400 && problem.Kind != Full:
		problem.Message = fmt.Sprintf("%s answered %d, and not with a model's stream; check the url", address, status)
	}
	pause := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(pause, 64); err == nil {
		problem.Wait = time.Duration(min(seconds, 1e6) * float64(time.Second))
	} else if until, err := http.ParseTime(pause); err == nil {
		problem.Wait = time.Until(until)
	}
	return problem
}

// classify reads an error's body. Servers agree on no code for a full context, nor on one for having no credit.
func classify(body []byte, passing bool) *Error {
	var outer struct {
		Error   jsontext.Value `json:"error"`
		Message string         `json:"message"`
		Detail  string         `json:"detail"`
	}
	var inner struct {
		Message string `json:"message"`
	}
	_ = jsonx.Unmarshal(body, &outer)
	if jsonx.Unmarshal(outer.Error, &inner) != nil {
		_ = jsonx.Unmarshal(outer.Error, &inner.Message)
	}
	problem := &Error{Message: cmp.Or(inner.Message, outer.Message, outer.Detail)}
	lower := strings.ToLower(string(body))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	switch {
	case says("context_length", "context length", "context size", "context window", "context limit", "prompt is too long", "maximum model length"):
		problem.Kind = Full
	case passing && !says("insufficient_quota", "invalid_request_error"):
		problem.Kind = Passing
	}
	return problem
}

// inStream explains an error that came as an event.
func inStream(data []byte) error {
	problem := classify(data, true)
	problem.Message = "the server failed in mid-reply: " + problem.Message
	return problem
}
