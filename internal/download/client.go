// Package download fetches files over HTTPS, from approved origins only, and resumes
// them only when the server proves that the file is the same.
package download

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// Client sends no cookie, token or referrer, and always verifies certificates.
type Client struct {
	transport *http.Transport
	// patience is how long a server may stay silent.
	patience time.Duration
}

// NewClient returns a client that uses the proxy and the certificates that environ names, as curl
// would. Those, and the ones in the PEM file caBundle if it is set, are trusted beside the system's.
func NewClient(environ []string, caBundle string) (*Client, error) {
	variables := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	roots, err := trusted(variables, caBundle)
	if err != nil {
		return nil, err
	}
	proxy := (&httpproxy.Config{
		HTTPSProxy: cmp.Or(variables["https_proxy"], variables["HTTPS_PROXY"], variables["all_proxy"], variables["ALL_PROXY"]),
		NoProxy:    cmp.Or(variables["no_proxy"], variables["NO_PROXY"]),
	}).ProxyFunc()
	return &Client{patience: 2 * time.Minute, transport: &http.Transport{
		Proxy:              func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext:        (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:    &tls.Config{RootCAs: roots},
		DisableCompression: true,
		IdleConnTimeout:    10 * time.Second,
		ReadBufferSize:     64 << 10,
	}}, nil
}

func trusted(variables map[string]string, caBundle string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	variables["ca_bundle"] = caBundle
	for _, name := range []string{"ca_bundle", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"} {
		if path := variables[name]; path != "" && !addCertificates(roots, path) {
			return nil, fmt.Errorf("%s names %s, which is not a readable file of PEM certificates; give its full path, or unset it", name, path)
		}
	}
	for _, folder := range filepath.SplitList(variables["SSL_CERT_DIR"]) {
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			addCertificates(roots, filepath.Join(folder, file.Name()))
		}
	}
	return roots, nil
}

func addCertificates(roots *x509.CertPool, path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && roots.AppendCertsFromPEM(data)
}
