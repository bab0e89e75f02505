package agents

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

func TestThePrintedConfigurationWorksThroughSSH(t *testing.T) {
	p := project(t, "")
	if os.Geteuid() != 0 {
		testenv.Missing(t, "root, for sshd")
	}
	rig, folder := filepath.Join(testenv.Root(), "scripts/rigs/sshd"), t.TempDir()
	testenv.Finish(exec.Command(rig, "up", folder)).Expect(t, 0)
	t.Cleanup(func() { _ = exec.Command(rig, "down", folder).Run() })
	testenv.Contains(t, p.Must("mcp", "config"), "claude mcp add omicos -- "+testenv.Binary, "codex mcp add", `"mcpServers"`, `"servers"`)

	var printed struct {
		MCPServers struct {
			Omicos struct {
				Command string
				Args    []string
			}
		}
	}
	text := p.Must("mcp", "config", "json", "--ssh", "rig", "--python", testenv.Python(t, testenv.Full))
	if err := json.Unmarshal([]byte(text), &printed); err != nil {
		t.Fatal(err)
	}
	// A host that is running already keeps the test's own home.
	holder := client.Connect(p)
	client.Decode[any](t, holder.Call("omicos_execution_status", nil))
	server := printed.MCPServers.Omicos
	agent := client.Start(p, "auto", slices.Concat([]string{server.Command, "-F", filepath.Join(folder, "ssh_config")}, server.Args)...)
	equal(t, approved(p, agent, "omicos_run_python", run("6 * 7", "1")).Output, "42\n")
}
