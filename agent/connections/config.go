package connections

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/web"
)

// The transports.
const (
	Stdio = "stdio"
	HTTP  = "streamable-http"
)

// DefaultTimeout is for a call, when the owner names none.
const DefaultTimeout = time.Minute

const (
	mostArguments   = 100
	mostConfigBytes = 32 << 10
)

// Config says how to reach a server. It holds no secret.
type Config struct {
	Transport  string `json:"transport"`
	ServerName string `json:"serverName"`
	TimeoutMs  int    `json:"toolCallTimeoutMs"`

	Command string     `json:"command,omitempty"`
	Args    []string   `json:"args,omitempty"`
	Env     References `json:"env,omitempty"`

	URL     string     `json:"url,omitempty"`
	Headers References `json:"headers,omitempty"`
}

// Address is the URL, or the command as a shell would spell it.
func (c Config) Address() string {
	if c.Transport == HTTP {
		return c.URL
	}
	return shellquote.Join(append([]string{c.Command}, c.Args...)...)
}

// References are those of its transport.
func (c Config) References() References {
	if c.Transport == HTTP {
		return c.Headers
	}
	return c.Env
}

func invalid(format string, args ...any) error { return op.Errorf(op.Invalid, format, args...) }

// isNamePart reports whether models accept a character in a tool's name.
func isNamePart(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}

func isName(name string, most int) bool {
	return name != "" && len(name) <= most && !strings.ContainsFunc(name, func(r rune) bool { return !isNamePart(r) })
}

func (c Config) check() error {
	switch name := c.ServerName; {
	case !isName(name, 32) || strings.Contains(name, "__") || strings.HasSuffix(name, "_"):
		return invalid("a server's name has 1 to 32 letters, digits, - or _, with no __ and no _ at its end")
	case c.TimeoutMs < 1000 || c.TimeoutMs > 300_000:
		return invalid("the time limit of a call is 1 to 300 seconds")
	case len(jsonx.Raw(c)) > mostConfigBytes:
		return invalid("a connection's settings can be at most 32 KiB")
	case c.Transport == Stdio:
		return c.checkStdio()
	case c.Transport == HTTP:
		return c.checkHTTP()
	}
	return invalid("the transport must be %s or %s", Stdio, HTTP)
}

func (c Config) checkStdio() error {
	switch {
	case c.URL != "" || len(c.Headers) > 0:
		return invalid("a command takes variables, and no URL or headers")
	case strings.TrimSpace(c.Command) == "" || strings.ContainsRune(c.Command+strings.Join(c.Args, ""), 0):
		return invalid("a stdio connection needs a command, with no NUL character")
	case len(c.Args) > mostArguments:
		return invalid("a command can have at most %d arguments", mostArguments)
	}
	const refused = "PATH HOME USERPROFILE SHELL COMSPEC PYTHONPATH PYTHONHOME NODE_OPTIONS NODE_PATH LD_PRELOAD LD_LIBRARY_PATH"
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if upper := strings.ToUpper(name); slices.Contains(strings.Fields(refused), upper) || strings.HasPrefix(upper, "DYLD_") {
			return invalid("a connection cannot set %s, which decides what code runs", name)
		}
	}
	return c.Env.check()
}

func (c Config) checkHTTP() error {
	address, err := url.Parse(c.URL)
	switch {
	case c.Command != "" || len(c.Args) > 0 || len(c.Env) > 0:
		return invalid("a URL takes headers, and no command or variables")
	case err != nil || !web.Private(address):
		return invalid("the URL must begin with https://, or with http:// for localhost")
	case address.User != nil || strings.ContainsAny(c.URL, "?#"):
		return invalid("the URL may hold no password, query or fragment; send a secret as a header")
	}
	refused := strings.Fields("host connection content-length transfer-encoding cookie set-cookie origin referer")
	var seen []string
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		lower := strings.ToLower(name)
		if slices.Contains(refused, lower) {
			return invalid("a connection cannot set the header %s", name)
		}
		if slices.Contains(seen, lower) {
			return invalid("the header %s is given twice", name)
		}
		seen = append(seen, lower)
	}
	return c.Headers.check()
}
