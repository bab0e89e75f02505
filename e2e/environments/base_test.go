package environments

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omicos/environment"
	"omicos/internal/testenv"
)

// packPython packs Debian's CPython, which finds its library beside itself wherever it is put.
const packPython = `set -eo pipefail
name=$(basename "$(realpath /usr/bin/python3)")
mkdir -p python/bin python/lib
cp "/usr/bin/$name" python/bin/python3
cp -R "/usr/lib/$name" python/lib/
find python -type l -delete
rm -rf python/lib/*/{config-*,test,lib2to3,pydoc_data,unittest}
tar c python | gzip -1 >python.tar.gz
rm -r python
/usr/bin/python3 -V`

func describe(p *testenv.Project, version, url string, size int, hashed []byte) {
	here := environment.Builtin()
	p.Write("python.toml", fmt.Sprintf(`schema = %q
title = "Site Python"
version = %q
platform = %q
arch = %q
url = %q
sha256 = "%x"
bytes = %d
entrypoint = "python/bin/python3"
license = { id = "PSF-2.0", url = "https://127.0.0.1/license" }`, here.Schema, version, here.Platform, here.Arch, url, sha256.Sum256(hashed), size))
}

func TestARealBasePython(t *testing.T) {
	p := withWheels(t, "uv")
	testenv.Program(t, "dpkg-query")
	pack := exec.Command("bash", "-c", packPython)
	pack.Dir, pack.Stderr = p.Dir, os.Stderr
	said, err := pack.Output()
	must(t, err)
	version, archive, stalled := strings.Fields(string(said))[1], []byte(p.Read("python.tar.gz")), make(chan bool, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/away":
			http.Redirect(w, r, "https://127.0.0.1:1/", http.StatusFound)
		case "/signed":
			if r.URL.RawQuery != "" {
				_, _ = w.Write(archive)
			}
		case "/stall":
			_, _ = w.Write(archive[:1<<20])
			stalled <- true
			<-r.Context().Done()
		default:
			_, _ = w.Write(archive)
		}
	}))
	defer server.Close()
	defer server.CloseClientConnections()
	p.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	p.Env = append(p.Env, "SSL_CERT_FILE="+p.Path("ca.pem"))
	install := []string{"env", "python", "install", "-y", "python.toml"}
	for _, bad := range []struct {
		says, path string
		extra      int
		hashed     []byte
	}{
		{"more than 5 times", "/loop", 0, archive}, {"not approved", "/away", 0, archive}, {"longer than", "/", -1, archive},
		{"bytes, not", "/", 1, archive}, {"SHA-256 is", "/", 0, bytes.ToUpper(archive[:9])},
	} {
		describe(p, version, server.URL+bad.path, len(archive)+bad.extra, bad.hashed)
		p.Fails(1, []string{bad.says}, install...)
	}
	if unpacked, _ := filepath.Glob(p.Home + "/.local/state/omicos/*/*/python"); len(unpacked) > 0 {
		t.Error(unpacked)
	}
	describe(p, "3.99.0", server.URL+"/signed?sig=SECRET", len(archive), archive)
	failed := p.Run(install...)
	if failed.Expect(t, 1, "not 3.99.0"); strings.Contains(failed.String()+p.Must("env", "--json"), "SECRET") {
		t.Error("a signed link's query is shown")
	}
	testenv.Contains(t, p.Must("env", "clean", "Site Python"), "removed")

	describe(p, version, server.URL+"/stall", len(archive), archive)
	p.Must(append(install, "--use", "--archive", "python.tar.gz")...)
	base := state(p).Runtimes[0]
	p.Fails(1, []string{"so it stays"}, "env", "remove", base.ID)
	second := p.Command(testenv.Binary, install...)
	must(t, second.Start())
	<-stalled
	p.Write("other/omicos.toml", "")
	for _, command := range [][]string{install, {"env", "cancel", state(p).Runtimes[0].ID}} {
		p.Fails(1, []string{"is being installed"}, append([]string{"-C", "other"}, command...)...)
	}
	p.Must("-C", "other", "stop")
	killHost(p)
	_ = second.Wait()
	testenv.Contains(t, p.Must("exec", "import sqlite3, email.mime.text; "+which), base.Interpreter)
	if now := state(p); now.Runtimes[0].State != environment.Interrupted || now.Python.Problem != "" {
		t.Errorf("%+v", now)
	}

	p.Must("env", "create", "-y", "--use", "--wheels", "wheels", "alpha")
	p.Must("stop")
	testenv.Contains(t, p.Must("exec", "import alpha, sys; sys.base_prefix"), base.ID)
	p.Must("stop")
	must(t, os.WriteFile(filepath.Join(filepath.Dir(base.Interpreter), "new"), nil, 0o600))
	p.Fails(1, []string{"new has been added"}, "exec", "1")
	p.Fails(1, []string{"omicos env python rollback"}, "env", "create", "-y")
}
