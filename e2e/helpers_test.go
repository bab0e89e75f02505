package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

type project = testenv.Project

func says(parts ...string) []string { return parts }

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.2000v\nwant %.2000v", any(got), any(want))
	}
}

// quickProject uses the Python without packages, which starts soonest.
func quickProject(t *testing.T) *project {
	p := testenv.NewProject(t)
	p.Env = append(p.Env, "VIRTUAL_ENV="+strings.TrimSuffix(testenv.Python(t, testenv.Bare), "/bin/python3"))
	return p
}

// background is a command that is still running.
type background struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func startInBackground(p *project, arguments ...string) *background {
	b := &background{Cmd: p.Command(testenv.Binary, arguments...)}
	b.Stdout, b.Stderr = &b.stdout, &b.stderr
	if err := b.Start(); err != nil {
		p.T.Fatal(err)
	}
	return b
}

func (b *background) finish() testenv.Result {
	_ = b.Wait()
	return testenv.Result{Stdout: b.stdout.String(), Stderr: b.stderr.String(), Code: b.ProcessState.ExitCode()}
}

func awaitFile(p *project, name string) {
	p.T.Helper()
	testenv.Eventually(p.T, name, func() bool {
		info, err := os.Stat(p.Path(name))
		return err == nil && info.Size() > 0
	})
}

// pidsIn waits for a file of process IDs that a cell writes.
func pidsIn(p *project, name string) (pids []int) {
	awaitFile(p, name)
	for field := range strings.FieldsSeq(p.Read(name)) {
		pid, _ := strconv.Atoi(field)
		pids = append(pids, pid)
	}
	return pids
}

func awaitGone(t testing.TB, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		testenv.Eventually(t, "the end of process "+strconv.Itoa(pid), func() bool { return !testenv.Alive(pid) })
	}
}

// script runs bash in the project.
func script(p *project, text string, prefix ...string) testenv.Result {
	command := append(prefix, "bash", "-c", text)
	return testenv.Finish(p.Command(command[0], command[1:]...))
}

// inNamespaces runs a script as root of new namespaces, where it can mount and rename its host.
func inNamespaces(p *project, text string) testenv.Result {
	unshare := []string{testenv.Program(p.T, "unshare"), "--map-root-user", "--mount", "--uts"}
	if script(p, "true", unshare...).Code != 0 {
		testenv.Missing(p.T, "the right to make user namespaces")
	}
	return script(p, text, unshare...)
}

// withoutPrivilege runs a script for which file modes hold, even as root.
func withoutPrivilege(p *project, text string) testenv.Result {
	if os.Getuid() != 0 {
		return script(p, text)
	}
	return script(p, text, testenv.Program(p.T, "setpriv"), "--bounding-set=-all", "--inh-caps=-all")
}

// waitsFor is Python that returns once a file exists.
func waitsFor(name string) string {
	return "import os, time\nwhile not os.path.exists('" + name + "'): time.sleep(0.01)\n"
}

// leavesAProcess is Python that starts a daemon, and writes its ID and the kernel's to the file pids.
const leavesAProcess = `import os, subprocess
daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pids.new", "w").write(f"{os.getpid()} {daemon.pid}"); os.rename("pids.new", "pids")
`
