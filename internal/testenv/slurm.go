package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Slurm is a real cluster on loopback: nodes n1 and n2 with 4 CPUs and 8 GB each, the
// partition main, and no accounting. Any number can be up at once.
type Slurm struct {
	t   testing.TB
	Dir string
	// Variable is SLURM_CONF=…, which is all that a client needs in its environment.
	Variable string
}

// NewSlurm starts a cluster, with these extra lines in its slurm.conf. At the end of the test it cancels its jobs and stops.
func NewSlurm(t testing.TB, conf ...string) *Slurm {
	t.Helper()
	if Program(t, "slurmctld"); os.Geteuid() != 0 {
		Missing(t, "root, which Slurm's daemons need,")
	}
	dir, err := os.MkdirTemp("/tmp", "omicos-slurm-") // short, since it holds sockets
	if err != nil {
		t.Fatal(err)
	}
	rig := func(verb string) Result {
		command := exec.Command(filepath.Join(Root(), "scripts", "rigs", "slurm"), verb, dir)
		command.Env, command.WaitDelay = append(os.Environ(), "RIG_CONF="+strings.Join(conf, "\n")), Patience
		return Finish(command)
	}
	t.Cleanup(func() {
		rig("down")
		_ = os.RemoveAll(dir)
	})
	rig("up").Expect(t, 0)
	return &Slurm{t, dir, "SLURM_CONF=" + filepath.Join(dir, "slurm.conf")}
}

// Slurm starts a cluster that the project's commands reach.
func (p *Project) Slurm(conf ...string) *Slurm {
	p.T.Helper()
	cluster := NewSlurm(p.T, conf...)
	p.Env = append(p.Env, cluster.Variable)
	return cluster
}

// Env is the test's own environment, pointed at the cluster.
func (s *Slurm) Env() []string { return append(os.Environ(), s.Variable) }

// Must runs one of Slurm's commands, which must succeed, and returns what it printed, trimmed.
func (s *Slurm) Must(program string, arguments ...string) string {
	s.t.Helper()
	command := exec.Command(program, arguments...)
	command.Env, command.Dir = s.Env(), s.Dir
	result := Finish(command)
	result.Expect(s.t, 0)
	return strings.TrimSpace(result.Stdout)
}

// Jobs lists the jobs and array tasks in these states, such as "running" or "all".
func (s *Slurm) Jobs(states string) []string {
	s.t.Helper()
	return strings.Fields(s.Must("squeue", "--noheader", "--array", "--format=%i", "--states="+states))
}

// Submissions counts the sbatch calls that the controller has accepted.
func (s *Slurm) Submissions() int {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "slurmctld.log"))
	return strings.Count(string(log), "_slurm_rpc_submit_batch_job: JobId=")
}

// PID is the process of one of the cluster's daemons: "slurmctld", "slurmd-n1" or "slurmd-n2".
func (s *Slurm) PID(daemon string) int {
	s.t.Helper()
	text, _ := os.ReadFile(filepath.Join(s.Dir, daemon+".pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		s.t.Fatal(err)
	}
	return pid
}
