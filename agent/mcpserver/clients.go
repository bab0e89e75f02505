package mcpserver

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/kballard/go-shellquote"

	"omicos/internal/jsonx"
)

// Setup is how one MCP client is told of the server.
type Setup struct {
	Client string
	// Where says what to do with Text.
	Where, Text string
}

// Setups gives the configuration of common clients for a server that command starts, on the machine remote if that is set.
func Setups(command []string, remote string) []Setup {
	if remote != "" {
		// No terminal may come between, and no question: the client owns both ends.
		command = []string{"ssh", "-T", "-o", "BatchMode=yes", "--", remote, shellquote.Join(command...)}
	}
	type server struct {
		Type    string   `json:"type,omitempty"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	file := func(table, transport string) string {
		text, _ := jsonx.Marshal(map[string]map[string]server{table: {"omicos": {transport, command[0], command[1:]}}},
			jsontext.WithIndent("  "))
		return string(text)
	}
	line := shellquote.Join(command...)
	return []Setup{
		{"claude-code", "Claude Code: run this", "claude mcp add omicos -- " + line},
		{"codex", "Codex: run this", "codex mcp add omicos -- " + line},
		{"json", "Claude Desktop (claude_desktop_config.json), Cursor (.cursor/mcp.json), Gemini CLI (.gemini/settings.json)", file("mcpServers", "")},
		{"vscode", "VS Code (.vscode/mcp.json)", file("servers", "stdio")},
	}
}
