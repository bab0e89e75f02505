package pipeline_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/testenv"
	"omicos/pipeline"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// study is a project whose steps each add their name to the file ran.
type study struct{ *testenv.Project }

func newStudy(t *testing.T) study {
	t.Parallel()
	s := study{testenv.NewProject(t)}
	s.Write("omicos.toml", fmt.Sprintf("python = %q", testenv.Python(t, testenv.Bare)))
	return s
}

// python is a step in TOML. more has its other fields.
func python(id, code string, more ...string) string {
	return fmt.Sprintf("[[steps]]\nid = %q\ncode = '''\nopen('ran', 'a').write('%[1]s ')\n%s\nNone'''\n%s\n", id, code, strings.Join(more, "\n"))
}

func shell(id, command string, more ...string) string {
	return fmt.Sprintf("[[steps]]\nid = %q\nshell = '''printf '%%s ' \"%[1]s${sample-}\" >> ran; %s\n'''\n%s\n", id, command, strings.Join(more, "\n"))
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// ran returns the steps that have run since it was last called.
func (s study) ran() string {
	data, _ := os.ReadFile(s.Path("ran"))
	s.Write("ran", " ") // a log that has begun
	return strings.TrimSpace(string(data))
}

// runs checks that the pipeline succeeds by running just these steps, and is then up to date.
func (s study) runs(steps string, flags ...string) {
	s.T.Helper()
	arguments := append([]string{"pipeline", "run", "p.toml", "-j", "1"}, flags...)
	s.Must(arguments...)
	equal(s.T, s.ran(), steps)
	testenv.Contains(s.T, s.Must(arguments...), "is up to date")
	equal(s.T, s.ran(), "")
}

func (s study) edit(name, old, now string) {
	s.T.Helper()
	testenv.Contains(s.T, s.Read(name), old)
	s.Write(name, strings.Replace(s.Read(name), old, now, 1))
}

func (s study) show(id ...string) (run pipeline.RunView) {
	s.T.Helper()
	s.JSON(&run, append([]string{"pipeline", "show", "--json"}, id...)...)
	return run
}

func (s study) await(state pipeline.State) (run pipeline.RunView) {
	s.T.Helper()
	testenv.Eventually(s.T, "the run to be "+string(state), func() bool {
		run = s.show()
		return run.State == state
	})
	return run
}

func (s study) hostPID() int {
	var status struct{ Process struct{ PID int } }
	s.Must("call", "omicos_pipeline_state")
	if s.JSON(&status, "status", "--json"); status.Process.PID <= 0 {
		s.T.Fatal("no host is running")
	}
	return status.Process.PID
}

// pid reads the process ID that a step has left in the file of that name.
func (s study) pid() int {
	pid, err := strconv.Atoi(strings.TrimSpace(s.Read("pid")))
	if err != nil || pid <= 0 {
		s.T.Fatal("the step left no process ID", err)
	}
	return pid
}

// connect starts a host, and speaks to it as the TUI or an agent does.
func (s study) connect(role op.Role) *rpc.Client {
	s.Must("call", "omicos_pipeline_state")
	client, err := host.Attach(project.Project{Root: s.Dir}, op.Caller{
		Role: role, Session: "test", Via: "test", Env: s.Env, Kernels: config.Kernels{Python: config.Interpreter{Path: testenv.Python(s.T, testenv.Bare)}},
	})
	if err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(client.Close)
	return client
}

func call[In, Out any](t testing.TB, client op.Client, operation op.Def[In, Out], in In) Out {
	t.Helper()
	out, err := operation.Call(context.Background(), client, in)
	if err != nil {
		t.Fatal(operation.Name, err)
	}
	return out
}
