package imports

import (
	"crypto/md5"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"omicos/data/imports"
	"omicos/internal/testenv"
	"omicos/store"
)

func TestFetchIsVerifiedOnlyAgainstASum(t *testing.T) {
	s, web := newStudy(t), serve(t, honest())
	testenv.Contains(t, s.Must("data", "fetch", web.URL+"/a%20b.bin", "data"), "data/a b.bin", "transport-only", sumOf(payload()))
	twice := []string{"data", "fetch", web.URL + "/geo/?acc=1&file=c%2Ebin", "data", "--sha256", strings.ToUpper(sumOf(payload())), "--operation-id", "once"}
	testenv.Contains(t, s.Must(twice...)+s.Must(twice...), "data/c.bin", " verified ")
	s.Fails(1, says("already used"), "data", "fetch", web.URL+"/d.bin", "data", "--operation-id", "once")
	s.Fails(1, says("already exists"), "data", "fetch", web.URL+"/precious.txt", "data")
	s.holds("a b.bin", "c.bin")
	s.hasPayload("c.bin")
	if seen := web.seen(); len(seen) != 2 || seen[0].Header.Get("Accept-Encoding") != "identity" || len(seen[0].Header) != 2 {
		t.Errorf("%d requests, the first with %v", len(seen), seen[0].Header)
	}

	var remote, local store.Page[imports.Receipt]
	s.JSON(&remote, "call", "omicos_remote_import_state")
	s.JSON(&local, "call", "omicos_data_import_state", `{"id": "`+remote.Items[0].UploadID+`"}`)
	if got := local.Items[0]; len(remote.Items) != 2 || got.DownloadID != remote.Items[0].ID || got.State != imports.Completed || *got.Bytes != int64(len(payload())) {
		t.Errorf("the tools say %+v and %+v", remote, local)
	}
}

func TestWhatCannotBeTrustedIsNeverPublished(t *testing.T) {
	s, elsewhere := newStudy(t), serve(t, honest())
	s.configure("import_limit_gib = 0.02")
	chunked := func(repeats int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for range repeats {
				_, _ = w.Write(payload())
			}
		}
	}
	for _, c := range []struct {
		says    string
		handler http.HandlerFunc
		flags   []string
	}{
		{"SHA-256 is " + sumOf(payload()), honest(), []string{"--sha256", sumOf(nil)}},
		{"MD5 is", honest(), []string{"--md5", strings.Repeat("0", 32)}},
		{"not the expected 5", honest(), []string{"--size", "5"}},
		{"longer than", chunked(1), []string{"--size", fmt.Sprint(len(payload()) - 1)}},
		{"import_limit_gib", chunked(2), nil},
		{"--allow-origin " + elsewhere.URL, redirect(elsewhere.URL + "/x"), nil},
		{"plain https", redirect("http://" + elsewhere.Listener.Addr().String()), nil},
		{"more than 5", redirect("/again"), nil},
		{"404", http.NotFound, nil},
		{"compresses", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Encoding", "gzip") }, nil},
		{"does not mark the end", func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nhalf of it")
			_ = conn.Close()
		}, nil},
	} {
		s.Fails(1, says("is failed", c.says), append([]string{"data", "fetch", serve(t, c.handler).URL + "/x.bin", "data"}, c.flags...)...)
		s.holds()
	}
	s.Fails(1, says("user or password"), "data", "fetch", strings.Replace(elsewhere.URL, "//", "//me:pw@", 1)+"/x", "data")
	if len(elsewhere.seen()) > 0 {
		t.Error("an unapproved origin was asked")
	}
}

func TestResumeNeedsProofOfTheSameFile(t *testing.T) {
	const cut = 5*mib + 3
	s, web := newStudy(t), serve(t, partly(`"v1"`, cut, false))
	fetch := []string{"data", "fetch", web.URL + "/x.bin", "data"}
	s.Fails(1, says("is paused", "connection was cut"), fetch...)
	for why, handler := range map[string]http.HandlerFunc{
		"has changed":        file(`"v2"`, payload()[1:]),
		"ignored the range":  func(w http.ResponseWriter, r *http.Request) { r.Header.Del("Range"); honest()(w, r) },
		"another range":      func(w http.ResponseWriter, r *http.Request) { r.Header.Set("Range", "bytes=7-"); honest()(w, r) },
		"another range than": file(`"v1"`, payload()[:9*mib]),
	} {
		web.become(handler)
		s.Fails(1, says("is paused", why), "data", "resume", s.latest().ID[:6])
		if got := s.latest(); got.Received != cut || s.Exists("data/x.bin") {
			t.Fatalf("after %q: %+v", why, got)
		}
	}
	s.Fails(1, says("another, unfinished import"), "data", "fetch", web.URL+"/other/x.bin", "data")
	web.become(honest())
	s.Must(fetch...)
	s.holds("x.bin")
	s.hasPayload("x.bin")
	if last := web.seen()[len(web.seen())-1].Header; last.Get("Range") != fmt.Sprintf("bytes=%d-", cut) || last.Get("If-Range") != `"v1"` {
		t.Errorf("the resume sent %v", last)
	}

	web.become(partly(`W/"weak"`, cut, false))
	s.Fails(1, nil, "data", "fetch", web.URL+"/weak.bin", "data")
	s.Fails(1, says("no strong ETag"), "data", "resume", "--all")
	s.Must("data", "cancel", "--all")
	s.holds("x.bin")
}

func TestDamagedStagingFailsVisibly(t *testing.T) {
	s, web := newStudy(t), serve(t, nil)
	for _, damage := range []func(string) error{
		os.Remove,
		func(path string) error { return os.Truncate(path, mib) },
		func(path string) error { return os.WriteFile(path, payload()[1:], 0o600) },
	} {
		web.become(partly(`"v1"`, 5*mib, false))
		s.Fails(1, nil, "data", "fetch", web.URL+"/x.bin", "data")
		if err := damage(s.staged()); err != nil {
			t.Fatal(err)
		}
		web.become(honest())
		s.Fails(1, says("is failed", "missing, short or changed"), "data", "resume", "--all")
		s.holds()
	}
}

func TestStagingIsReadBackBeforeItIsPublished(t *testing.T) {
	s := newStudy(t)
	web := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(payload()[:5*mib])
		testenv.Eventually(t, "a chunk", func() bool { return s.latest().Received > 0 })
		staged, _ := os.OpenFile(s.staged(), os.O_WRONLY, 0)
		_, _ = staged.WriteAt([]byte{^payload()[77]}, 77)
		_ = staged.Close()
		_, _ = w.Write(payload()[5*mib:])
	})
	s.Fails(1, says("short or changed"), "data", "fetch", web.URL+"/x.bin", "data", "--sha256", sumOf(payload()))
	s.holds()
}

func TestPauseAndWhatChangesMeanwhile(t *testing.T) {
	s, web := newStudy(t), serve(t, partly(`"v1"`, 6*mib, true))
	s.Must("data", "fetch", web.URL+"/x.bin", "data", "--background")
	testenv.Eventually(t, "the first chunk", func() bool { r := s.latest(); return r.Received == 4*mib && r.Progress.Done == 6*mib })
	testenv.Contains(t, s.Must("data", "imports"), "downloading", "46% of 14 MB", "/s", " left")
	s.Fails(1, says("1 import"), "stop")
	testenv.Contains(t, s.Must("data", "pause", "--all"), "paused")
	web.become(honest())

	rename := func(from, to string) {
		if err := os.Rename(s.Path(from), s.Path(to)); err != nil {
			t.Fatal(err)
		}
	}
	rename("data", "old")
	s.Write("data/other", "")
	s.Fails(1, says("moved, replaced"), "data", "resume", "--all")
	rename("data", "new")
	rename("old", "data")

	// Even a file of the very same bytes is somebody else's.
	s.Write("data/x.bin", string(payload()))
	s.Fails(1, says("appeared meanwhile"), "data", "resume", "--all")
	rename("data/x.bin", "data/theirs.bin")
	web.Close()
	s.Must("data", "resume", "--all")
	s.Fails(1, says("has ended"), "data", "cancel", s.latest().ID)
	s.holds("x.bin", "theirs.bin")
	s.hasPayload("x.bin")
}

func TestSignedQueriesReachOnlyTheirServer(t *testing.T) {
	s, cdn := newStudy(t), serve(t, partly(`"v1"`, mib, false))
	web := serve(t, redirect(cdn.URL+"/blob?token=SECRET2"))
	link, shown := web.URL+"/x.bin?X-Amz-Signature=SECRET1#SECRET3", ""
	try := func(arguments ...string) { result := s.Run(arguments...); shown += result.Stdout + result.Stderr }
	try("data", "fetch", link, "data")
	try("data", "fetch", link, "data", "--allow-origin", cdn.URL, "--json")
	web.become(redirect("https://bad host/%zz?token=SECRET4"))
	try("data", "resume", "--all")
	web.become(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_, _ = io.WriteString(conn, r.RequestURI+"\r\n")
		_ = conn.Close()
	})
	try("data", "resume", "--all")
	try("data", "fetch", strings.Replace(link, "://", ":/", 1), "data")
	try("data", "fetch", strings.Replace(link, "x.bin", "%zz", 1), "data")
	try("data", "import", link, "data")
	web.become(redirect(cdn.URL + "/blob?token=SECRET2"))
	cdn.become(honest())
	try("data", "resume", "--all")
	for _, command := range []string{"data imports", "data imports --json", "call omicos_remote_import_state", "call omicos_data_import_state", "status --json", "check"} {
		try(strings.Fields(command)...)
	}
	s.hasPayload("x.bin")
	shown += testenv.Finish(s.Command("grep", "-r", "--exclude=ledger.db", "SECRET", s.Dir, s.Home)).Stdout
	if strings.Contains(shown, "SECRET") {
		t.Errorf("a signature shows in:\n%s", shown)
	}
	if last := web.seen()[len(web.seen())-1]; last.URL.RawQuery != "X-Amz-Signature=SECRET1" {
		t.Errorf("the resume asked for %s", last.URL)
	}
	for _, request := range cdn.seen() {
		if request.Referer()+request.Header.Get("Cookie") != "" {
			t.Errorf("the second server got %v", request.Header)
		}
	}
}

func TestProxyAndSiteAuthority(t *testing.T) {
	s, web := newStudy(t), serve(t, honest())
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upstream, err := net.Dial("tcp", web.Listener.Addr().String())
		if err != nil || r.Method != http.MethodConnect || r.Host != proxiedHost+":443" || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		client, _, _ := w.(http.Hijacker).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client); _ = upstream.Close() }()
		_, _ = io.Copy(client, upstream)
		_ = client.Close()
	}))
	defer proxy.Close()
	// The host runs already, without these variables.
	s.Must("data", "fetch", web.URL+"/direct.bin", "data")
	s.Env = append(s.Env, "SSL_CERT_FILE=", "https_proxy="+strings.Replace(proxy.URL, "//", "//me:pw@", 1))
	fetch := []string{"data", "fetch", "https://" + proxiedHost + "/x.bin", "data"}
	s.Fails(1, says("certificate", "ca_bundle"), fetch...)
	s.configure(`ca_bundle = "~/nothing.pem"`)
	s.Fails(1, says("nothing.pem"), fetch...)
	s.configure(`ca_bundle = "~/../site.pem"`)
	s.Must(fetch...)
	s.hasPayload("x.bin")
}

func TestAListIsQueuedAndChecked(t *testing.T) {
	const runs = 30
	var active, most atomic.Int32
	var mended atomic.Bool
	s, web := newStudy(t), serve(t, func(w http.ResponseWriter, r *http.Request) {
		if now := active.Add(1); now > most.Load() {
			most.Store(now)
		}
		time.Sleep(2 * time.Millisecond)
		active.Add(-1)
		if strings.HasSuffix(r.URL.Path, "/ERR7_2.fastq.gz") && !mended.Load() {
			r.URL.Path = "damaged"
		}
		_, _ = io.WriteString(w, r.URL.Path)
	})
	report, names := "\ufeffrun_accession\tfastq_md5\tfastq_ftp\r\n", []string{}
	for run := range runs {
		one, two := fmt.Sprintf("/vol1/ERR%d_1.fastq.gz", run), fmt.Sprintf("/vol1/ERR%d_2.fastq.gz", run)
		report += fmt.Sprintf("ERR%d\t%x;%x\t%s%s;%[4]s%[6]s\r\n", run, md5.Sum([]byte(one)), md5.Sum([]byte(two)), web.Listener.Addr(), one, two)
		names = append(names, one[6:], two[6:])
	}
	s.Write("report.tsv", report+"ERR99\t\t\r\n")
	s.Fails(1, says("ERR7_2.fastq.gz is failed", "1 of 60", "line 32"), "data", "fetch", "report.tsv", "data")
	mended.Store(true)
	if out := s.Must("data", "fetch", "report.tsv", "data"); strings.Count(out, " verified ") != 2*runs {
		t.Errorf("the second run printed\n%s", out)
	}
	s.holds(names...)
	if len(web.seen()) != 2*runs+1 || most.Load() > 2 {
		t.Errorf("%d requests, %d at once", len(web.seen()), most.Load())
	}

	var first, second store.Page[imports.Receipt]
	s.JSON(&first, "call", "omicos_remote_import_state")
	s.JSON(&second, "call", "omicos_remote_import_state", `{"before": "`+first.Next+`"}`)
	if len(first.Items) != 50 || len(second.Items) != 11 || second.Next != "" {
		t.Errorf("the pages hold %d and %d", len(first.Items), len(second.Items))
	}
}
