package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omicos/agent/chat/llm/scripted"
	"omicos/agent/connections"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

const token = "lims-token-12345"

var serverFile = filepath.Join(testenv.Root(), "e2e", "chat", "testdata", "server.py")

func (s *study) allowToken() {
	s.Env = append(s.Env, "LIMS_TOKEN="+token, "OTHER=not for servers")
	s.Write(settingsFile, "[chat]\nmcp_secret_env_names = ['LIMS_TOKEN']\n"+s.Read(settingsFile))
}

func (s study) connection() (status connections.Status) {
	s.JSON(&status, "connection", "show", "lims", "--json")
	return status
}

func (s study) enable() string {
	return s.person("connection", "enable", "lims", "--note", "to look up samples", "--yes")
}

// uses has the Scientist make one approved call, and returns its result.
func (s study) uses(tool string, given arguments) string {
	s.T.Helper()
	s.model.Add(scripted.Calling(tool, given), reply{Text: "ok"})
	a := s.startAsking("Use it")
	s.approve()
	a.end().Expect(s.T, 0)
	return s.model.Last().Result()
}

func (s study) offersLIMS(arguments ...string) bool {
	s.model.Add(reply{Text: "ok"})
	s.Must(append([]string{"ask", "Anything?"}, arguments...)...)
	return strings.Contains(strings.Join(s.model.Last().Tools, " "), "lims")
}

func TestAStdioServerReachesOnlyTheScientistAndOnlyWithApproval(t *testing.T) {
	s := newStudy(t, config.Anthropic)
	s.person("connection", "add", "lims", "--env", "TOKEN=$LIMS_TOKEN", "--", "python3", serverFile)
	s.AtTerminal("", "connection", "enable", "lims", "--note", "x", "--yes").Expect(t, 1, "add it to mcp_secret_env_names")
	s.allowToken()
	s.Fails(1, []string{"needs a terminal"}, "connection", "enable", "lims", "--note", "x", "--yes")
	s.AtTerminal("n\n", "connection", "enable", "lims", "--note", "x").Expect(t, 1, serverFile, "TOKEN=$LIMS_TOKEN", "nothing was changed")
	equal(t, s.offersLIMS(), false)
	equal(t, s.Exists("server.pid"), false)

	testenv.Contains(t, s.enable(), "registered", "mcp__lims__whoami", "mcp_resources__lims")
	tools := s.connection().Tools
	lookup := tools[slices.IndexFunc(tools, func(name string) bool { return strings.HasPrefix(name, "mcp__lims__sample_lookup_") })]
	s.Must("stop")
	testenv.Contains(t, s.Must("call", "omicos_mcp_state"), `"idle"`)

	s.model.Add(scripted.Calling(lookup, arguments{"sample": "S1"}), reply{Text: "ok"})
	a := s.startAsking("Look it up")
	id := s.request()
	testenv.Contains(t, s.Must("approvals", id), "sample.lookup", `"sample": "S1"`)
	s.person("deny", id, "--reason", "no", "--yes")
	a.end().Expect(t, 0)
	equal(t, s.Exists("looked-up"), false)

	equal(t, s.uses(lookup, arguments{"sample": "S2"}), "S2 is from donor 7; token [secret]; other None")
	testenv.Contains(t, s.uses("mcp_resources__lims", arguments{}), "lims://protocol")
	equal(t, s.uses("mcp_resources__lims", arguments{"uri": "lims://protocol"}), "Keep it on ice.")
	equal(t, s.offersLIMS("--persona", "pi"), false)
	lacks(t, s.model.Last().Body, "donor 7")
	s.Fails(2, []string{"no tool"}, "call", lookup, `{"sample": "S3"}`)

	// Disabled while its call waits.
	s.model.Add(scripted.Calling(lookup, arguments{"sample": "S4"}), reply{Text: "ok"})
	a = s.startAsking("Again")
	s.request()
	testenv.Contains(t, s.person("connection", "disable", "lims", "--note", "done"), "disabled")
	s.approve()
	a.end().Expect(t, 0)
	testenv.Contains(t, s.model.Last().Result(), "has been disabled")
	equal(t, s.Read("looked-up"), "S2")
	pid, _ := strconv.Atoi(s.Read("server.pid"))
	equal(t, testenv.Alive(pid), false)
	s.keepsNo(token)
}

func TestACallThatEndsItsServerHasAnUnknownOutcome(t *testing.T) {
	s := newStudy(t, config.OpenAI)
	s.person("connection", "add", "lims", "--", "python3", serverFile)
	s.enable()
	testenv.Contains(t, s.uses("mcp__lims__crash", arguments{}), "the connection ended during the call; the outcome is unknown")
}

func TestAnHTTPServerGetsItsHeaderAndHasATimeLimit(t *testing.T) {
	s := newStudy(t, config.OpenAI)
	server := s.Command("python3", serverFile, "--http")
	announced, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	var port int
	if _, err := fmt.Fscan(announced, &port); err != nil {
		t.Fatal(err)
	}
	s.allowToken()
	s.person("connection", "add", "lims", "--url", fmt.Sprintf("http://127.0.0.1:%d/mcp", port), "--header", "Authorization: Bearer $LIMS_TOKEN")
	s.enable()
	testenv.Contains(t, s.uses("mcp__lims__whoami", arguments{}), "Error:", "refused Bearer [secret] of 23 characters")

	s.person("connection", "edit", "lims", "--timeout", "1s")
	equal(t, s.offersLIMS(), false)
	s.enable()
	testenv.Contains(t, s.uses("mcp__lims__slow", arguments{}), "did not answer within 1.0 s")
	lacks(t, s.Must("connection", "export", "lims")+s.Must("call", "omicos_mcp_state"), token)
	s.keepsNo(token)
}

func TestNoCopyBackupOrImportGivesAccess(t *testing.T) {
	s := newStudy(t, config.OpenAI)
	s.allowToken()
	const failing = "import os, sys; open('started', 'a').write('x'); sys.exit('cannot log in with ' + os.environ['TOKEN'])"
	s.person("connection", "add", "lims", "--env", "TOKEN=$LIMS_TOKEN", "--", "python3", "-c", failing)
	result := s.AtTerminal("y\n", "connection", "enable", "lims", "--note", "x")
	equal(t, result.Code, 1)
	testenv.Contains(t, result.Stdout, "failed", "cannot log in with [secret]")
	s.model.Add(reply{Text: "ok"})
	s.Run("ask", "Hello").Expect(t, 0, "their tools are missing: lims")
	s.AtTerminal("", "connection", "reconnect", "lims", "--note", "x", "--revision", "1").Expect(t, 1, "revision")

	s.Must("stop")
	_ = os.Remove(s.Path("started"))
	testenv.Finish(s.Command("cp", "-a", s.Dir, "../copy")).Expect(t, 0)
	defer s.Run("-C", "../copy", "stop")
	testenv.Contains(t, s.Must("-C", "../copy", "connection", "show", "lims"), "disabled", "another copy")
	equal(t, s.offersLIMS("-C", "../copy"), false)
	s.Must("-C", "../copy", "stop")

	s.person("connection", "disable", "lims", "--note", "x")
	s.Must("stop")
	testenv.Finish(s.Command("sh", "-c", "rm -r .omicos-lab && cp -a ../copy/.omicos-lab .")).Expect(t, 0)
	equal(t, fmt.Sprint(s.connection().Enabled, s.connection().State), "truedisabled")
	equal(t, s.offersLIMS(), false)

	s.Write("lims.json", "\ufeff"+strings.Replace(s.Must("connection", "export", "lims"), `"enabled": false`, `"enabled": true`, 1))
	s.AtTerminal("", "connection", "import", "lims.json").Expect(t, 1, "already a connection called lims")
	s.person("connection", "remove", "lims")
	s.person("connection", "import", "lims.json")
	equal(t, s.connection().Enabled, false)
	equal(t, s.Exists("started") || s.Exists("../copy/started"), false)

	for _, literal := range [][]string{{"--env", "TOKEN=" + token, "--", "true"}, {"--", "true", "--token=" + token}} {
		result := s.AtTerminal("", append([]string{"connection", "add", "other"}, literal...)...)
		result.Expect(t, 1, "keeps no values")
		lacks(t, result.Stderr, token)
	}
	s.keepsNo(token)
}
