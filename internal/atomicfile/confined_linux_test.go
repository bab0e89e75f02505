package atomicfile

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"omicos/internal/testenv"
)

// inside runs the test again under a wrapper command, and reports whether this is that run.
func inside(t *testing.T, wrapper ...string) bool {
	const marker = "ATOMICFILE_TEST_INSIDE"
	if os.Getenv(marker) != "" {
		return true
	}
	wrapped := func(arguments ...string) *exec.Cmd {
		return exec.Command(wrapper[0], append(wrapper[1:], arguments...)...)
	}
	if wrapped("true").Run() != nil {
		testenv.Missing(t, "a working "+wrapper[0])
	}
	again := wrapped(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), marker+"=1")
	if said, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
	return false
}

// boundByPermissions takes from root the right to ignore modes and to give files away.
func boundByPermissions(t *testing.T) bool {
	return os.Geteuid() != 0 || inside(t, "setpriv", "--bounding-set=-dac_override,-chown,-fowner", "--inh-caps=-all")
}

func withOwnMounts(t *testing.T) bool { return inside(t, "unshare", "--map-root-user", "--mount") }

func TestReadOnlyFilesAndFoldersAreRefused(t *testing.T) {
	if !boundByPermissions(t) {
		return
	}
	oldFile(t)
	must(t, os.Chmod("file", 0o444))
	expectError(t, replace("file", "new"), "the file is read-only")
	must(t, os.Chmod("file", 0o644), os.Chmod(".", 0o555))
	expectError(t, replace("file", "new"), "the folder . is read-only")
	must(t, os.Chmod(".", 0o755))
	expectContent(t, "file", "old")
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	disk := t.TempDir()
	must(t, unix.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { must(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	t.Chdir(disk)
	must(t, replace("file", "old"))
	expectError(t, replace("file", strings.Repeat("x", 2<<20)), "cannot write file: no space left")
	expectContent(t, "file", "old")

	// A file with two names is copied into, and here there is room for only one copy.
	must(t, os.Link("file", "hard"))
	expectError(t, replace("file", strings.Repeat("x", 700<<10)), "cannot write file: no space left")
	expectContent(t, "hard", "old")
}

func TestAFileBoundIntoAContainerIsWritten(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	oldFile(t)
	must(t, replace("bound", ""), unix.Mount("file", "bound", "", unix.MS_BIND, ""))
	must(t, replace("bound", "new"), unix.Unmount("bound", 0))
	expectContent(t, "file", "new")
}

// readableBy is an ACL, as the kernel stores it, that lets one more user read.
func readableBy(user uint32) []byte {
	const version, owner, named, group, mask, others, nobody = 2, 1, 2, 4, 16, 32, 1<<32 - 1
	acl := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, nobody}, {named, 4, user}, {group, 0, nobody}, {mask, 4, nobody}, {others, 0, nobody}} {
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, entry[0]|entry[1]<<16), entry[2])
	}
	return acl
}

func TestACLsAndAttributesAreKeptAndNotGained(t *testing.T) {
	const access = "system.posix_acl_access"
	oldFile(t)
	must(t, replace("plain", "old"))
	attributes := map[string][]byte{access: readableBy(1234), "user.origin": []byte("core facility")}
	for name, value := range attributes {
		if err := unix.Setxattr("file", name, value, 0); errors.Is(err, unix.ENOTSUP) {
			t.Skip("the temporary folder has no " + name)
		}
	}
	must(t, unix.Setxattr(".", "system.posix_acl_default", readableBy(5678), 0), replace("file", "new"), replace("plain", "new"))
	buffer := make([]byte, 100)
	for name, want := range attributes {
		if size, err := unix.Getxattr("file", name, buffer); err != nil || string(buffer[:size]) != string(want) {
			t.Errorf("%s is lost or changed: %v", name, err)
		}
	}
	if _, err := unix.Getxattr("plain", access, buffer); !errors.Is(err, unix.ENODATA) {
		t.Errorf("a file without an ACL gained the folder's: %v", err)
	}
}
