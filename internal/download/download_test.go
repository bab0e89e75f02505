package download

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

// The rest of the rules are tested through imports, in e2e/imports.

func TestASilentServerIsGivenUp(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/midway" {
			_, _ = io.WriteString(w, "some")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}))
	defer server.Close()
	client := &Client{transport: server.Client().Transport.(*http.Transport), patience: 200 * time.Millisecond}
	for _, path := range []string{"/at-once", "/midway"} {
		body, err := client.Get(context.Background(), Request{URL: server.URL + path})
		if err == nil {
			_, err = io.ReadAll(body)
			_ = body.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "sent nothing") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestOriginsAreExact(t *testing.T) {
	link, _ := Parse("https://Files.invalid:443/a?sig=1")
	got, err := Origins(link, []string{"files.invalid", "https://cdn.invalid:8443/", "https://[::1]"})
	if want := []string{"https://files.invalid", "https://cdn.invalid:8443", "https://[::1]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, others := range []string{"*.invalid", "http://cdn.invalid", "https://cdn.invalid/path", "https://me@cdn.invalid", "a b c d e f g h"} {
		if got, err := Origins(link, strings.Fields(others)); err == nil {
			t.Errorf("%q gave %q", others, got)
		}
	}
}

// What is shown of a link has its origin, and no query.
func FuzzLink(f *testing.F) {
	f.Add("https://Example.org:443/a%20b/c.gz?sig=1#top", "cdn.example.org:8443/")
	f.Fuzz(func(t *testing.T, text, other string) {
		link, err := Parse(text)
		if err != nil {
			return
		}
		if strings.ContainsAny(Public(link), "?#") {
			t.Fatalf("it shows %s", Public(link))
		}
		if origins, err := Origins(link, []string{other}); err == nil && !strings.HasPrefix(Public(link), origins[0]) {
			t.Fatalf("%s is not from %q", Public(link), origins)
		}
	})
}
