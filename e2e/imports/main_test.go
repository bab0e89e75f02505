// Package imports drives imports through the real binary, against servers on loopback.
package imports

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/big"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"omicos/data/imports"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	mib = 1 << 20
	// proxiedHost can never resolve, so only the test's proxy can reach it.
	proxiedHost = "files.invalid"
)

var payload = sync.OnceValue(func() []byte {
	data := make([]byte, 13*mib+17)
	_, _ = rand.NewChaCha8([32]byte{5}).Read(data)
	return data
})

func sumOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

var certificate = sync.OnceValue(func() tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		DNSNames: []string{proxiedHost}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, _ := x509.CreateCertificate(nil, template, template, public, private)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
})

// study is a project with a folder "data", which trusts the test's servers.
type study struct{ *testenv.Project }

func newStudy(t *testing.T) study {
	t.Parallel()
	p := testenv.NewProject(t)
	p.Write("data/precious.txt", "mine")
	p.Write("../site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate().Certificate[0]})))
	p.Env = append(p.Env, "SSL_CERT_FILE="+p.Path("../site.pem"))
	return study{p}
}

func (s study) configure(data string) { s.Write("../home/.config/omicos/config.toml", "[data]\n"+data) }

func (s study) receipts() (all []imports.Receipt) {
	s.JSON(&all, "data", "imports", "--json", "--limit", "10000")
	return all
}

func (s study) latest() imports.Receipt { return s.receipts()[0] }

// holds checks that the folder has exactly these files beside the precious one, which is intact, and no staging.
func (s study) holds(names ...string) {
	s.T.Helper()
	var found []string
	entries, _ := os.ReadDir(s.Path("data"))
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	if want := slices.Sorted(slices.Values(append(names, "precious.txt"))); !slices.Equal(found, want) || s.Read("data/precious.txt") != "mine" {
		s.T.Fatalf("the folder holds %q, want %q", found, want)
	}
}

func (s study) hasPayload(name string) {
	s.T.Helper()
	if s.Read("data/"+name) != string(payload()) {
		s.T.Fatalf("%s has the wrong bytes", name)
	}
}

func (s study) staged() string {
	paths, _ := filepath.Glob(s.Path("data/.omicos-import-*/data"))
	if len(paths) != 1 {
		s.T.Fatalf("the staged files are %q", paths)
	}
	return paths[0]
}

// server is an HTTPS server whose behaviour a test can change.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []*http.Request
}

func serve(t testing.TB, handler http.HandlerFunc) *server {
	s := &server{handler: handler}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		handler := s.handler
		s.mu.Unlock()
		handler(w, r)
	}))
	s.TLS, s.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate()}}, log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s
}

func (s *server) become(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

func (s *server) seen() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func file(etag string, data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func honest() http.HandlerFunc { return file(`"v1"`, payload()) }

// partly sends the start of the payload, and then hangs up, or stalls until the client does.
func partly(etag string, size int, stall bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		w.Header().Set("Content-Length", strconv.Itoa(len(payload())))
		_, _ = w.Write(payload()[:size])
		w.(http.Flusher).Flush()
		if stall {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", to)
		w.Header().Set("Set-Cookie", "session=1")
		w.WriteHeader(http.StatusFound)
	}
}

func says(parts ...string) []string { return parts }
