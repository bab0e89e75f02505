package environments

import (
	"os"
	"path/filepath"
	"testing"

	"omicos/environment"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const which = "import sys; print(sys.executable)"

// withWheels is a project whose folder wheels has alpha, which needs beta, and gamma. Its index is a closed port.
func withWheels(t *testing.T, installer string) *testenv.Project {
	t.Parallel()
	p := testenv.NewProject(t)
	path := "PATH=" + filepath.Dir(testenv.Binary) + ":" + filepath.Dir(testenv.Python(t, "h5py")) + ":/usr/bin:/bin"
	if installer == "uv" {
		path += ":" + filepath.Dir(testenv.Python(t, "uv"))
	}
	p.Env = append(p.Env, path)
	p.Configure("[environments]\nindex = 'http://127.0.0.1:1/simple'")
	wheel(p, "alpha", "Requires-Dist: beta\n")
	wheel(p, "beta", "")
	wheel(p, "gamma", "")
	return p
}

func wheel(p *testenv.Project, name, metadata string) { testenv.Wheel(p, name, "1.0", metadata) }

func state(p *testenv.Project) (now environment.Overview) {
	p.JSON(&now, "env", "--json")
	return now
}

func hostPID(p *testenv.Project) int {
	var status struct{ Process struct{ PID int } }
	p.JSON(&status, "status", "--json")
	return status.Process.PID
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func killHost(p *testenv.Project) {
	host, _ := os.FindProcess(hostPID(p))
	must(p.T, host.Kill())
}

// connect joins the running host as the owner.
func connect(p *testenv.Project) *rpc.Client {
	socket, _ := project.Project{Root: p.Dir}.Socket()
	client, err := rpc.Dial(socket, op.Caller{Role: op.Owner, Origin: op.FromScript, Env: p.Env})
	must(p.T, err)
	p.T.Cleanup(client.Close)
	return client
}
