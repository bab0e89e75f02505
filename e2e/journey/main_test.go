// Package journey follows one scientist from a delivery of counts to a report.
// She has an ordinary account on a cluster, and works through ssh and tmux at 100×30.
package journey

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// cluster is a login node with Slurm, which is reached only by ssh as ada.
type cluster struct {
	laptop    *testenv.Project
	sshConfig string
}

// startCluster gives ada omicos, and an active environment with scanpy.
func startCluster(t *testing.T) cluster {
	t.Helper()
	testenv.Program(t, "tmux")
	testenv.Program(t, "Rscript")
	testenv.Program(t, "/usr/sbin/sshd")
	if testenv.Program(t, "slurmctld"); os.Geteuid() != 0 {
		testenv.Missing(t, "root, which the cluster's daemons need,")
	}
	python := testenv.Python(t, testenv.Full)
	environment := filepath.Dir(filepath.Dir(python))
	base, err := exec.Command(python, "-c", "import sys; print(sys.base_prefix, end='')").Output()
	must(t, err)
	dir, err := os.MkdirTemp("/tmp", "omicos-cluster-") // short, since it holds sockets
	must(t, err)

	rig := exec.Command(filepath.Join(testenv.Root(), "scripts", "rigs", "cluster"), dir, environment, string(base))
	rig.Stderr = os.Stderr
	input, _ := rig.StdinPipe()
	output, _ := rig.StdoutPipe()
	must(t, rig.Start())
	t.Cleanup(func() {
		_, _ = input.Close(), rig.Wait()
		must(t, os.RemoveAll(dir))
	})
	if !bufio.NewScanner(output).Scan() {
		t.Fatal("the cluster did not start")
	}

	c := cluster{testenv.NewProject(t), filepath.Join(dir, "ssh", "ssh_config")}
	c.send(testenv.Binary, "install -D /dev/stdin bin/omicos")
	c.run(fmt.Sprintf(`echo 'PATH=~/bin:%q/bin:$PATH PS1="\u@\h \W> "' | tee .profile >.bashrc`, environment))
	// On a slow machine the notice of long work would cover the footer.
	c.run(`mkdir -p .config/omicos && printf '[ui]\nnotify_after = 0\n' >.config/omicos/config.toml`)
	return c
}

func (c cluster) ssh(arguments ...string) *exec.Cmd {
	return c.laptop.Command("ssh", append([]string{"-F", c.sshConfig, "rig"}, arguments...)...)
}

// run runs a shell line in a second window, in the study's folder once there is one, and returns what it printed.
func (c cluster) run(line string) string {
	c.laptop.T.Helper()
	result := testenv.Finish(c.ssh("cd pbmc 2>/dev/null; " + line))
	if result.Code != 0 {
		c.laptop.T.Fatalf("%s: %s", line, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// send gives a file of the laptop to a shell line, as its input.
func (c cluster) send(file, line string) {
	c.laptop.T.Helper()
	input, err := os.Open(file)
	must(c.laptop.T, err)
	defer func() { _ = input.Close() }()
	command := c.ssh(line)
	command.Stdin = input
	testenv.Finish(command).Expect(c.laptop.T, 0)
}

// prints checks that a shell line prints all of these texts.
func (c cluster) prints(line string, texts ...string) {
	c.laptop.T.Helper()
	testenv.Contains(c.laptop.T, c.run(line), texts...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
