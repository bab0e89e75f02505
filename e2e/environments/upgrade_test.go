package environments

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestAHostOfAnotherBuild(t *testing.T) {
	p := withWheels(t, "pip")
	program, err := os.ReadFile(testenv.Binary)
	must(t, err)
	// The same program under another release, which spares the test a second link.
	p.Write("old", string(bytes.ReplaceAll(program, []byte("0.1.0-dev"), []byte("0.0.9-old"))))
	must(t, os.Chmod(p.Path("old"), 0o700))
	testenv.Eventually(t, "the old host", func() bool { return testenv.Finish(p.Command(p.Path("old"), "exec", "kept = 7")).Code == 0 })
	old := hostPID(p)
	must(t, os.Remove(p.Path("old")))
	p.Write("old", "replaced")

	p.Run("exec", "assert kept == 7").Expect(t, 0, "host is omicos 0.0.9-old", "omicos stop")
	p.Must("exec", "-l", "r", "1")
	other := connect(p)
	p.Must("stop", "--kernel", "python")
	p.Must("stop", "--kernel", "r")
	p.Run("env").Expect(t, 0, "0.0.9-old")
	if hostPID(p) != old {
		t.Fatal("it was ended under another client")
	}
	other.Close()
	if result := p.Run("exec", "1"); result.Code != 0 || strings.Contains(result.Stderr, "0.0.9") || hostPID(p) == old {
		t.Error(result)
	}
}
