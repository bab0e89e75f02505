// Package web makes HTTP requests as the caller's shell would. The host has
// none of its variables, and many clusters reach the internet only through a proxy.
package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"omicos/internal/proc"
)

// Transport honours the proxy variables and SSL_CERT_FILE of env.
func Transport(env []string) *http.Transport {
	either := func(name string) string {
		return cmp.Or(proc.Getenv(env, name), proc.Getenv(env, strings.ToLower(name)))
	}
	all := either("ALL_PROXY")
	proxy := (&httpproxy.Config{HTTPProxy: cmp.Or(either("HTTP_PROXY"), all), HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), all), NoProxy: either("NO_PROXY")}).ProxyFunc()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	if certificates, err := os.ReadFile(proc.Getenv(env, "SSL_CERT_FILE")); err == nil {
		if roots, err := x509.SystemCertPool(); err == nil && roots.AppendCertsFromPEM(certificates) {
			transport.TLSClientConfig = &tls.Config{RootCAs: roots}
		}
	}
	return transport
}

// NoRedirects is the CheckRedirect of a client whose requests hold a secret.
func NoRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Private reports whether nobody else can read what is sent to an address: it has HTTPS, or is on this machine.
func Private(address *url.URL) bool {
	host := address.Hostname()
	return host != "" && (address.Scheme == "https" || address.Scheme == "http" && (strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()))
}
