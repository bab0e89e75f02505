package imports

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omicos/data/imports"
	"omicos/internal/testenv"
)

func TestLocalImport(t *testing.T) {
	s := newStudy(t)
	s.Write("../run/a.bin", string(payload()))
	s.Write("../run/empty one.csv", "")
	sums := s.Command("sh", "-c", "cd ../run && md5sum a.bin > ../sums && sha256sum --tag e* >> ../sums")
	testenv.Finish(sums).Expect(t, 0)
	if out := s.Must("data", "import", "../run/a.bin", "../run/empty one.csv", "data", "--sums", "../sums"); strings.Count(out, " verified ") != 2 {
		t.Errorf("it printed %s", out)
	}
	testenv.Contains(t, s.Must("data", "import", "../run/a.bin", "data", "--name", "b.bin"), "source-matched", sumOf(payload()))
	s.hasPayload("b.bin")

	if err := os.Symlink("nowhere", s.Path("data/dangling")); err != nil {
		t.Fatal(err)
	}
	s.Write(".git/config", "")
	for why, arguments := range map[string]string{
		"already exists": "../run/a.bin data", "dangling already": "../run/a.bin data --name dangling", "make it first": "../run/a.bin nowhere",
		"is a folder": "../run data", "no file": "../run/b data", "pipe it in": "/dev/null data", "is reserved": "../run/a.bin data --name COM1.txt",
		"with a dot": "../run/a.bin data --name .env", "control character": "../run/a.bin data --name a/b", "240": "../run/a.bin data --name " + strings.Repeat("é", 121),
		"not a place": "../run/a.bin .git", "place for data": "../run/a.bin .omicos-lab", "64 hex": "../run/a.bin data --name c --sha256 abc",
		"nothing was published": "../run/a.bin data --name c --sha256 " + sumOf(nil),
	} {
		s.Fails(1, says(why), append([]string{"data", "import"}, strings.Fields(arguments)...)...)
	}
	s.Fails(2, says("nothing would be checked"), "data", "import", "../run/a.bin", "data", "--sha256", "")
	s.holds("a.bin", "b.bin", "dangling", "empty one.csv")
}

// interrupt starts a command that imports its input, and kills it when a chunk has been confirmed.
func (s study) interrupt(command *exec.Cmd) {
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		_, err = input.Write(payload()[:7*mib])
	}
	if err != nil {
		s.T.Fatal(err)
	}
	testenv.Eventually(s.T, "a chunk", func() bool { all := s.receipts(); return len(all) > 0 && all[0].Received > 0 })
	_ = command.Process.Kill()
	_ = command.Wait()
	testenv.Eventually(s.T, "the end", func() bool { return !s.latest().State.Moving() })
	if got := s.latest(); got.State != imports.Paused || s.Exists("data/x.bin") {
		s.T.Fatalf("half of the input gave %+v", got)
	}
}

func fed(command *exec.Cmd, input []byte) testenv.Result {
	command.Stdin = bytes.NewReader(input)
	return testenv.Finish(command)
}

func TestStandardInputResumesOnlyWithTheSameBytes(t *testing.T) {
	s := newStudy(t)
	command := func() *exec.Cmd { return s.Command(testenv.Binary, "data", "import", "-", "data", "--name", "x.bin") }
	s.Fails(2, says("--name"), "data", "import", "-", "data")
	s.interrupt(command())
	s.Fails(1, says("same import again"), "data", "resume", s.latest().ID)
	fed(command(), payload()[1:]).Expect(t, 1, "not what it was")
	fed(command(), payload()[:mib]).Expect(t, 1, "not what it was")
	fed(command(), payload()).Expect(t, 0)
	s.holds("x.bin")
	s.hasPayload("x.bin")
}

func TestALostSSHConnectionIsNotTheEndOfTheFile(t *testing.T) {
	s := newStudy(t)
	if testenv.Program(t, "/usr/sbin/sshd"); os.Getuid() != 0 {
		testenv.Missing(t, "root, for sshd,")
	}
	rig, folder := filepath.Join(testenv.Root(), "scripts/rigs/sshd"), s.Path("../sshd")
	testenv.Finish(exec.Command(rig, "up", folder)).Expect(t, 0)
	t.Cleanup(func() { _ = exec.Command(rig, "down", folder).Run() })
	command := func() *exec.Cmd {
		return s.Command("ssh", "-F", folder+"/ssh_config", "rig", "env", "HOME="+s.Home, testenv.Binary, "-C", s.Dir, "data", "import", "-", s.Path("data"), "--name", "x.bin")
	}
	s.interrupt(command())
	fed(command(), payload()).Expect(t, 0)
	s.hasPayload("x.bin")
}
