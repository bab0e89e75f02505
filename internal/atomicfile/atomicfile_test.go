package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// oldFile moves into an empty folder, and makes "file" there.
func oldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o644))
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %.20q (%v), want %q", path, got, err, want)
	}
	if left, _ := filepath.Glob(folderOf(path) + tempPrefix + "*"); left != nil {
		t.Errorf("%v is left behind", left)
	}
}

func expectError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), tempPrefix) {
		t.Errorf("got %v, want %q", err, says)
	}
}

func replace(path, content string) error { return WriteBytes(path, []byte(content), 0) }

func TestLinksStayLinks(t *testing.T) {
	oldFile(t)
	must(t, os.MkdirAll("deep/er", 0o755), os.Symlink("deep/er", "short"), os.Symlink("short/../made", "dangling"),
		os.Symlink("file", "first"), os.Symlink("../first", "deep/second"))
	must(t, replace("deep/second", "new"), replace("dangling", "made"))
	expectContent(t, "file", "new")
	expectContent(t, "deep/made", "made")

	must(t, os.Link("file", "hard"))
	for _, content := range []string{"much longer", "short"} {
		must(t, replace("file", content))
		expectContent(t, "hard", content)
	}
}

func TestModeAndOwnerAreKept(t *testing.T) {
	oldFile(t)
	if os.Geteuid() == 0 {
		must(t, os.Chown("file", 1234, 5678))
	}
	must(t, os.Chmod("file", 0o770|os.ModeSetgid))
	var before, after syscall.Stat_t
	must(t, syscall.Stat("file", &before), replace("file", "new"), syscall.Stat("file", &after))
	if before.Mode != after.Mode || before.Uid != after.Uid || before.Gid != after.Gid || before.Ino == after.Ino {
		t.Errorf("%+v became %+v", before, after)
	}
	must(t, WriteBytes("secret", nil, 0o600), syscall.Stat("secret", &after))
	if after.Mode&0o777 != 0o600 {
		t.Errorf("a new file has the mode %o", after.Mode)
	}
}

func TestAChangeDuringTheWriteIsNotOverwritten(t *testing.T) {
	oldFile(t)
	seen := StampOf("file")
	_, err := Write("file", Options{Expect: &seen}, func(io.Writer) error { return os.WriteFile("file", []byte("theirs"), 0) })
	if !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	expectContent(t, "file", "theirs")

	must(t, os.Remove("file"))
	if stamp, err := Write("file", Options{Expect: &seen}, func(io.Writer) error { return nil }); err != nil || stamp != StampOf("file") {
		t.Errorf("making a deleted file again gave %v, %v", stamp, err)
	}
}

func TestFailuresNameTheCause(t *testing.T) {
	oldFile(t)
	must(t, os.Symlink("loop", "loop"))
	for path, cause := range map[string]string{"none/file": "the folder none does not exist", ".": "is a directory", "loop": "too many levels"} {
		expectError(t, replace(path, ""), "cannot write "+path+": "+cause)
		expectError(t, Probe(path), cause)
	}
	_, err := Write("file", Options{}, func(io.Writer) error { return os.Chdir("elsewhere") })
	expectError(t, err, "elsewhere")
	must(t, Probe("file"))
	expectContent(t, "file", "old")
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	done := make(chan error)
	go func() { done <- replace("pipe", "new") }()
	expectContent(t, "pipe", "new")
	if must(t, <-done); !IsStream("pipe") {
		t.Error("the pipe was replaced")
	}
}
