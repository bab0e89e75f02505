package download

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

const maxOrigins = 8

// Parse accepts an HTTPS URL without a user or password. Its errors never quote the URL, which may be signed.
func Parse(link string) (*url.URL, error) {
	parsed, err := url.Parse(link)
	switch {
	case err != nil:
		return nil, errors.New("the URL is malformed; check it for spaces and stray % signs")
	case parsed.Scheme != "https" || parsed.Hostname() == "":
		return nil, errors.New("the URL must begin with https:// and a host name")
	case parsed.User != nil:
		return nil, errors.New("the URL may not hold a user or password; use a signed link")
	}
	return parsed, nil
}

// Public is a URL as it may be shown: without its query and fragment.
func Public(link *url.URL) string { return origin(link) + link.EscapedPath() }

func origin(link *url.URL) string {
	return "https://" + strings.TrimSuffix(net.JoinHostPort(strings.ToLower(link.Hostname()), cmp.Or(link.Port(), "443")), ":443")
}

// Origins returns the link's own origin and the others, each written as https://host or https://host:port.
func Origins(link *url.URL, others []string) ([]string, error) {
	origins := []string{origin(link)}
	for _, other := range others {
		if !strings.Contains(other, "://") {
			other = "https://" + other
		}
		parsed, err := Parse(other)
		if err != nil || strings.Trim(parsed.Path, "/")+parsed.RawQuery != "" || strings.Contains(parsed.Host, "*") {
			return nil, errors.New("an origin is exactly https://host or https://host:port, with no path or wildcard")
		}
		if !slices.Contains(origins, origin(parsed)) {
			origins = append(origins, origin(parsed))
		}
	}
	if len(origins) > maxOrigins {
		return nil, fmt.Errorf("a download can have at most %d origins, its own included", maxOrigins)
	}
	return origins, nil
}

// FileName is the name that a URL suggests for its file, or empty. GEO's links give it as the argument "file".
func FileName(link *url.URL) string {
	return cmp.Or(link.Path[strings.LastIndexByte(link.Path, '/')+1:], link.Query().Get("file"))
}
