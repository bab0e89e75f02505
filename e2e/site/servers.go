package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omicos/internal/testenv"
)

// Download is the content of every file on the server.
const Download = "gene,count\nCD3E,12\nLYZ,7\n"

// newFiles serves Download. Under /slow/ the first answer for each name stops halfway,
// /moved/NAME leads to /NAME with the same query, and /gone/NAME is refused.
func newFiles() http.Handler {
	mux, asked := http.NewServeMux(), &sync.Map{}
	file := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(Download))
	}
	mux.HandleFunc("/", file)
	mux.HandleFunc("/slow/{name}", func(w http.ResponseWriter, r *http.Request) {
		if _, again := asked.LoadOrStore(r.PathValue("name"), true); again {
			file(w, r)
			return
		}
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Length", strconv.Itoa(len(Download)))
		_, _ = io.WriteString(w, Download[:len(Download)/2])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/moved/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/"+r.PathValue("name")+"?"+r.URL.RawQuery, http.StatusFound)
	})
	mux.HandleFunc("/gone/", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no access to "+r.URL.String(), http.StatusForbidden)
	})
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newLIMS() }, nil))
	return mux
}

// newLIMS has one tool, which tells its caller's credentials back.
func newLIMS() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "lims"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "you are " + call.Extra.Header.Get("Authorization")}}}, nil, nil
	})
	return server
}

// newIndex has a one-line package of any name. It lacks "absent", and never answers for "slow".
func newIndex() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/simple/{name}/", func(w http.ResponseWriter, r *http.Request) {
		name := strings.ReplaceAll(r.PathValue("name"), "-", "_")
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `<a href="/wheels/%[1]s#sha256=%[2]x">%[1]s</a>`, name+WheelSuffix, sha256.Sum256(Wheel(name)))
	})
	mux.HandleFunc("/simple/absent/", http.NotFound)
	mux.HandleFunc("/simple/slow/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/wheels/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(Wheel(strings.TrimSuffix(r.PathValue("file"), WheelSuffix))))
	})
	return mux
}

// WheelSuffix follows a package's name in that of its file.
const WheelSuffix = "-9.0-py3-none-any.whl"

// Wheel is the index's package of that name.
func Wheel(name string) []byte { return testenv.WheelBytes(name, "9.0", "") }
