package environment

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"omicos/internal/proc"
)

func refused(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("want %q, got %v", says, err)
	}
}

func TestDescriptorsThatAreRefused(t *testing.T) {
	if err := Builtin().check(); err != nil {
		t.Fatal(err)
	}
	for says, spoil := range map[string]func(*Descriptor){
		"schema":         func(d *Descriptor) { d.Schema = "omicos.python-runtime/2" },
		"title":          func(d *Descriptor) { d.Title = "" },
		"version":        func(d *Descriptor) { d.Version = "3.12" },
		"platform":       func(d *Descriptor) { d.Platform = "windows" },
		"arch":           func(d *Descriptor) { d.Arch = "ppc64" },
		"sha256":         func(d *Descriptor) { d.SHA256 = "abc" },
		"512 MiB":        func(d *Descriptor) { d.Bytes = MaxArchiveBytes + 1 },
		"bytes":          func(d *Descriptor) { d.SHA256 = strings.Repeat("a", 64) },
		"entrypoint":     func(d *Descriptor) { d.Entrypoint = "python/../sh" },
		"license":        func(d *Descriptor) { d.License.ID = "" },
		"archiveFile":    func(d *Descriptor) { d.ArchiveFile = "python.tar.gz" },
		"url":            func(d *Descriptor) { d.URL = "http://127.0.0.1/python.tar.gz" },
		"allowedOrigins": func(d *Descriptor) { d.AllowedOrigins = []string{"http://127.0.0.1"} },
	} {
		d := Builtin()
		spoil(&d)
		refused(t, d.check(), says)
	}
}

func TestProbesThatAreRefused(t *testing.T) {
	d := Builtin()
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	for says, spoil := range map[string]func(*Probe){
		"is 3.8.0":          func(p *Probe) { p.Version = "3.8.0" },
		"for aix":           func(p *Probe) { p.Platform = "aix" },
		"s390x":             func(p *Probe) { p.Arch = "s390x" },
		"runs /usr/bin":     func(p *Probe) { p.Executable = "/usr/bin/python3" },
		"from /usr":         func(p *Probe) { p.Prefix = "/usr" },
		"cannot import ssl": func(p *Probe) { p.Missing = []string{"ssl"} },
	} {
		probe := Probe{Version: d.Version, Platform: d.Platform, Arch: d.Arch, Executable: folder + "/bin/python3", Prefix: folder}
		spoil(&probe)
		refused(t, d.matches(probe, folder), says)
	}
}

var hash = " --hash=sha256:" + strings.Repeat("a", 64)

func TestLocksThatAreRefused(t *testing.T) {
	var many strings.Builder
	for i := range MaxPackages + 1 {
		fmt.Fprintf(&many, "p%d==1%s\n", i, hash)
	}
	for text, says := range map[string]string{
		"a>=1" + hash: "line 1", "a==1.*" + hash: "exact version", "a==1": "hashes", "a==1 --hash=sha256:abc": "hashes",
		"a==1" + strings.Repeat(hash, MaxHashes+1): "hashes", "a==1 --hash=md5:abc": "line 1", "\n--index-url https://127.0.0.1": "line 2",
		"a @ https://127.0.0.1/a.whl" + hash: "URLs", "a==1 ; python_version<'4'" + hash: "markers", "-e==1" + hash: "not the name",
		"A_.b==1" + hash + "\na-b==2" + hash: "twice", many.String(): "at most", "# omicos lock 2": "newer", "# requested: -rfile": "options",
	} {
		_, err := parseLock(text)
		refused(t, err, says)
	}
	for _, requirement := range []string{"--pre", "./a", "a@b", "git+https://127.0.0.1/a", "a;b", "a\n-e.", "a-1-py3-none-any.whl", ""} {
		refused(t, checkRequested([]string{requirement}), "is not a package")
	}
}

func TestLocksAsOtherToolsWriteThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "requirements.txt")
	_ = os.WriteFile(path, []byte("\ufeff# made by hand\r\nZope.Interface[test] == 8.7 \\\r\n   "+hash+" \\\r\n "+hash+"\r\n    # via a\r\n\r\na==1!2+cpu"+hash), 0o600)
	lock, err := ReadLock(path)
	if err != nil || len(lock.Packages) != 2 || lock.Packages[1].Name != "zope-interface" || len(lock.Packages[1].SHA256) != 2 {
		t.Fatal(lock, err)
	}
	lock.Requested, lock.Python = []string{"a>=1"}, "3.12.1 linux x64"
	if again, err := parseLock(lock.Text()); err != nil || !reflect.DeepEqual(again, lock) {
		t.Error(again, err)
	}
	_ = os.WriteFile(path, []byte("# the export failed\n"), 0o600)
	_, err = ReadLock(path)
	refused(t, err, "pins no package")
}

func TestWheelFoldersThatAreRefused(t *testing.T) {
	for says, fill := range map[string]func(wheel string){
		"not a regular file": func(wheel string) { _ = os.Symlink("elsewhere", wheel) },
		"20 GiB":             func(wheel string) { _, _ = os.WriteFile(wheel, nil, 0o600), os.Truncate(wheel, maxWheelBytes+1) },
		"2,000 entries": func(wheel string) {
			for i := range maxWheels + 1 {
				_ = os.WriteFile(fmt.Sprint(wheel, i), nil, 0o600)
			}
		},
	} {
		folder := t.TempDir()
		fill(filepath.Join(folder, "a.whl"))
		_, err := listWheels(folder)
		refused(t, err, says)
	}
}

func TestAnInstallOnAnotherNodeIsNotTakenOverAndReceiptsAreBounded(t *testing.T) {
	on := shelf(t.TempDir())
	put := func(id string, state State) {
		r := Receipt{Format: receiptFormat, ID: id, State: state, Spec: &Descriptor{}, Holder: proc.Identity{Host: "login2", PID: 1}, folder: filepath.Join(string(on), id)}
		_, _ = os.Mkdir(r.folder, 0o700), r.save()
		r.CreatedAt = r.UpdatedAt
		_ = r.save()
	}
	put("0", Extracting)
	refused(t, on.admit(Receipt{Spec: &Descriptor{}}), "on login2")
	for i := range MaxBases {
		put(fmt.Sprint(i), Failed)
	}
	refused(t, on.admit(Receipt{Spec: &Descriptor{}}), "the limit")
}
