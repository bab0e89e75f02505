// Package download fetches files over HTTPS, from approved origins only, and resumes
// them only when the server proves that the file is the same.
package download

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/proc"
	"omicos/internal/web"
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
	roots, err := trusted(environ, caBundle)
	if err != nil {
		return nil, err
	}
	transport := web.Transport(environ)
	transport.TLSClientConfig, transport.DisableCompression = &tls.Config{RootCAs: roots}, true
	// Over HTTP/2, two large files would share one TCP window.
	transport.ForceAttemptHTTP2 = false
	return &Client{transport: transport, patience: 2 * time.Minute}, nil
}

func trusted(environ []string, caBundle string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	environ = append(slices.Clip(environ), "ca_bundle="+caBundle)
	for _, name := range []string{"ca_bundle", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"} {
		if path := proc.Getenv(environ, name); path != "" && !addCertificates(roots, path) {
			return nil, fmt.Errorf("%s names %s, which is not a readable file of PEM certificates; give its full path, or unset it", name, path)
		}
	}
	for _, folder := range filepath.SplitList(proc.Getenv(environ, "SSL_CERT_DIR")) {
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
