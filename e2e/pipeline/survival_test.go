package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"omicos/internal/testenv"
	"omicos/pipeline"
)

func (s study) killHost(pid int) {
	_ = syscall.Kill(pid, syscall.SIGKILL)
	testenv.Eventually(s.T, "the host's end", func() bool { return !testenv.Alive(pid) })
}

func TestAKillAtAnyMomentRunsNothingUnaskedAndTrustsNoPartialOutput(t *testing.T) {
	s := newStudy(t)
	const steps = 6
	text := "[parameters]\nround = 0\n"
	for i := range steps {
		// Each skips its work if its output is there, and writes that in two halves.
		id, before := fmt.Sprint("s", i), fmt.Sprint("o", i-1)
		if output := fmt.Sprintf("outputs = ['o%d']", i); i%2 == 0 {
			text += shell(id, fmt.Sprintf("test -e o%d || { cat %s; printf '<%%s' $round; sleep 0.01; printf '>'; } > o%[1]d", i, before), output)
		} else {
			text += python(id, fmt.Sprintf("import os, time\nif not os.path.exists('o%d'):\n  with open('o%[1]d', 'w', 1) as f: f.write(open(%q).read() + '('); f.flush(); time.sleep(0.01); f.write(')')", i, before), output)
		}
	}
	s.Write("o-1", "")
	s.Write("p.toml", text)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 8 {
		arguments := []string{"pipeline", "run", "p.toml", "-p", "round", fmt.Sprint(round)}
		pid := s.hostPID()
		s.Must(append(arguments, "--detach")...)
		for goal, deadline := random.IntN(steps+1), time.Now().Add(testenv.Patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if data, _ := os.ReadFile(s.Path("ran")); len(strings.Fields(string(data))) >= goal {
				break
			}
		}
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		s.killHost(pid)

		killed := s.show()
		time.Sleep(50 * time.Millisecond)
		started := strings.Fields(s.ran())
		if killed.State != pipeline.Interrupted && killed.State != pipeline.Succeeded || len(started) > len(killed.Attempts) ||
			len(slices.Compact(slices.Clone(started))) != len(started) || slices.ContainsFunc(killed.Attempts, func(a pipeline.Attempt) bool { return a.State.Active() }) {
			t.Fatalf("round %d: %v ran, and the run is %+v", round, started, killed)
		}
		s.Must(arguments...)
		var rest []string
		for i := killed.NextStep; i < steps; i++ {
			rest = append(rest, fmt.Sprint("s", i))
		}
		equal(t, s.ran(), strings.Join(rest, " "))
		equal(t, s.Read(fmt.Sprint("o", steps-1)), strings.Repeat(fmt.Sprintf("<%d>()", round), steps/2))
	}
}

func threeSteps(s study) {
	s.Write("p.toml", python("one", "open('one', 'w').write('1')", "outputs = ['one']")+
		shell("two", "test -e two || { printf half > two; while test ! -e .omicos-lab/enough; do sleep 0.05; done; printf ' and half' >> two; }", "outputs = ['two']")+
		python("three", "open('three', 'w').write(open('two').read())", "outputs = ['three']"))
}

// A scheduler ends every process of a job: with SIGTERM, or at once.
func TestTheWallTimeEndsThePipelineInItsSecondStep(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newStudy(t)
			threeSteps(s)
			following := s.Command("omicos", "pipeline", "run", "p.toml")
			equal(t, following.Start(), nil)
			testenv.Eventually(t, "half an output", func() bool { return s.Exists("two") })
			pid := s.hostPID()
			_ = syscall.Kill(pid, signal)
			if following.Wait() == nil {
				t.Error("it exited with 0")
			}
			testenv.Eventually(t, "the host's end", func() bool { return !testenv.Alive(pid) })
			equal(t, s.ran()+" "+string(s.show().State), "one two interrupted")
			s.Write(".omicos-lab/enough", "")
			s.runs("two three")
			equal(t, s.Read("three"), "half and half")
		})
	}
}

func TestAJobOutlivesItsHostAndIsNotSubmittedAgain(t *testing.T) {
	s := newStudy(t)
	cluster := s.Slurm()
	threeSteps(s)
	s.Must("pipeline", "run", "p.toml", "--slurm", "--detach")
	testenv.Eventually(t, "half an output", func() bool { return s.Exists("two") })
	s.killHost(s.hostPID())
	s.Write(".omicos-lab/enough", "")
	s.Run("pipeline", "run", "p.toml", "--slurm").Expect(t, 0, "running already")
	equal(t, fmt.Sprint(s.ran(), " ", s.Read("three"), cluster.Submissions()), "one two three half and half3")
	s.edit("p.toml", "open('two').read()", "open('one').read()")
	s.runs("three") // here, with what the jobs left
}

// The host is away while the job ends, and the test takes its output out of sight as a slow file system would.
func TestAnOutputThatAppearsLateIsWaitedFor(t *testing.T) {
	s := newStudy(t)
	cluster := s.Slurm()
	threeSteps(s)
	s.edit("p.toml", "outputs = ['two']", "outputs = ['two']\nresources = { cpus = 1 }")
	s.Must("pipeline", "run", "p.toml", "--detach")
	testenv.Eventually(t, "half an output", func() bool { return s.Exists("two") })
	s.killHost(s.hostPID())
	s.Write(".omicos-lab/enough", "")
	testenv.Eventually(t, "the job's end", func() bool { return len(cluster.Jobs("running")) == 0 })
	s.Write("two", "half")
	s.hostPID()
	time.Sleep(1500 * time.Millisecond)
	equal(t, fmt.Sprint(s.show().State, " ", s.ran()), "running one two")
	s.Write("two", "half and half")
	s.await(pipeline.Succeeded)
	equal(t, s.Read("three"), "half and half")
}

func TestAGateThatWouldHoldAnAllocationIsRefused(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", python("a", "")+python("b", "", "gate = true"))
	s.Fails(1, []string{"step b: its gate would hold an allocation", "fresh = true"}, "pipeline", "run", "p.toml", "--slurm")
}
