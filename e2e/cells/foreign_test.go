package cells

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"omicos/e2e/agents/client"
	"omicos/internal/testenv"
)

// foreign is shaped as dsh-science-workbench writes a manifest, with members that neither program knows.
const foreign = `{"schemaVersion": 1, "name": "demo", "root": "C:/elsewhere/demo", "lab": {"id": 12345678901234567890},
"environment": {"language": "python", "interpreter": "3.12.4", "lockFile": "environment.lock", "gpu": false},
"cells": [{"id": "cell_0003_v2_x", "title": "Old", "script": %q, "language": "python", "params": {}, "seed": null, "inputs": [], "status": "ok",
  "artifacts": ["figures/old.png", "figures/../../../secret.txt"], "ranAt": "2026-08-01T10:00:00.000Z", "stdoutTail": "\ud83d", "stderrTail": "", "derivedFrom": "cell_0003", "colour": "red"}],
"artifacts": [{"path": "figures/old.png", "kind": "figure", "producedBy": "cell_0003_v2_x", "inputHashes": {}, "outputHash": null, "params": {}, "seed": null,
  "env": {}, "createdAt": "2026-08-01T10:00:00.000Z", "feedback": [{"at": "2026-08-01T10:00:00.000Z", "text": "bigger", "mood": 1}], "derivedFrom": null, "dpi": 300}]}`

func TestAnotherProgramsMembersSurviveParallelWriters(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Write(root+"manifest.json", "\uFEFF"+fmt.Sprintf(foreign, "code/old.py"))
	p.Write(root+"code/old.py", "# @cell: cell_0003_v2_x\r\n# @seed: \r\n# @outputs: [\"t.csv\"]\r\n\r\nopen('t.csv', 'w')\r\n")
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() { p.Run("cell", "feedback", "figures/old.png", fmt.Sprint("note ", i)).Expect(t, 0) })
	}
	writers.Wait()
	testenv.Contains(t, p.Must("cell", "rerun", "cell_0003_v2_x"), "cell_0003_v3 ok", "t.csv")
	if ran := run(p, "bio_run_cell", object{"title": "New", "code": "1"}); ran.CellID != "cell_0004" || len(manifest(p).Artifacts[0].Feedback) != 17 {
		t.Error(ran.CellID, manifest(p).Artifacts[0].Feedback)
	}
	testenv.Contains(t, p.Read(root+"manifest.json"), "12345678901234567890", `"gpu": false`, `"colour": "red"`, `"mood": 1`, `"dpi": 300`, `"derivedFrom": null`)
}

func TestAStrangersProjectRunsNothingAndLeadsNowhere(t *testing.T) {
	p := project(t, testenv.Bare)
	p.Write("secret.txt", "private")
	p.Write(root+"manifest.json", fmt.Sprintf(foreign, "../../secret.txt"))
	git(p, "init", "--quiet", "nested")
	git(p, "-C", "nested", "-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "--allow-empty", "-m", "one")
	git(p, "add", "nested")
	git(p, "-c", "user.name=a", "-c", "user.email=a@localhost", "commit", "-m", "theirs")
	git(p, "gc", "--quiet")
	trap := p.Path(root + "trap")
	for _, name := range []string{"trap", ".git/hooks/pre-commit", ".git/hooks/post-index-change", ".git/hooks/reference-transaction"} {
		p.Write(root+name, "#!/bin/sh\ntouch "+p.Path("ran")+"\n")
		_ = os.Chmod(p.Path(root+name), 0o755)
	}
	p.Write(root+".gitattributes", "* filter=x\n")
	for _, repository := range []string{root, root + "nested/"} {
		p.Write(repository+".git/config", fmt.Sprintf("[core]\nfsmonitor = %[1]s\n[filter \"x\"]\nclean = %[1]s\n[commit]\ngpgsign = true\n[gpg]\nprogram = %[1]s\n", trap))
	}
	if shown := p.Must("cell", "show", "cell_0003_v2_x") + p.Must("call", "bio_get_project"); strings.Contains(shown, "private") {
		t.Error(shown)
	}
	p.Must("cell", "mark", "cell_0003_v2_x")
	p.Must("cell", "delete", "cell_0003_v2_x", "--yes")
	if p.Exists("ran") || !p.Exists("secret.txt") {
		t.Error("the project reached outside")
	}
	testenv.Contains(t, git(p, "log", "--format=%s"), "delete cell_0003_v2_x\nmark final cell_0003_v2_x\ntheirs\ninit demo")

	_, _ = os.Remove(p.Path(root+"index.md")), os.Symlink(p.Path("secret.txt"), p.Path(root+"index.md"))
	if p.Fails(1, []string{"leads out"}, "cell", "lock"); p.Read("secret.txt") != "private" {
		t.Error("it wrote through a link")
	}
}

func TestBadInputIsRefusedAndAGitFailureReported(t *testing.T) {
	p := project(t, testenv.Bare)
	for _, name := range []string{".", "..", ".git"} {
		p.Fails(1, []string{"cannot name"}, "cell", "init", name)
	}
	p.Write("bio-projects/paper/index.md", "mine")
	p.Fails(1, []string{"would replace"}, "cell", "init", "paper")
	p.Write("one.py", "import os; os._exit(0)")
	p.Fails(1, []string{"inside the cell project"}, "cell", "run", "one.py", "-o", "../x.csv")
	p.Fails(1, []string{"inside the cell project"}, "cell", "run", "one.py", "-i", p.Path("one.py"))
	p.Fails(1, []string{"seed"}, "cell", "run", "one.py", "--seed", "-1")
	p.Write(root+".git/index.lock", "")
	p.Run("cell", "run", "one.py").Expect(t, 0, "not committed", "index.lock")
	for content, says := range map[string]string{`{"cells": [`: "cannot be read", `{"schemaVersion": 2, "cells": {}}`: "schemaVersion is 2"} {
		p.Write(root+"manifest.json", content)
		p.Fails(1, []string{says}, "cell", "init", "demo")
		if p.Fails(1, []string{says}, "call", "bio_get_project"); p.Read(root+"manifest.json") != content {
			t.Error("the manifest was changed")
		}
	}
}

func TestAnAgentStaysInFoldersThatTheOwnerHasChosen(t *testing.T) {
	p := project(t, testenv.Bare)
	outside, agent := t.TempDir(), client.Connect(p, "--toolsets", "cells")
	testenv.Contains(t, agent.Call("bio_list_projects", nil).Text(), `"name":"demo"`)
	testenv.Contains(t, agent.Call("bio_set_projects_dir", object{"dir": outside}).Text(), "outside the projects")
	p.Write(".dsh-science-workbench.json", text(object{"projectsRoot": outside, "theme": "dark"}))
	testenv.Contains(t, agent.Call("bio_get_project", nil).Text(), "outside the projects")
	p.Must("cell", "dir", outside)
	testenv.Contains(t, agent.Call("bio_get_project", nil).Text(), `"current":null`)
	testenv.Contains(t, p.Must("cell", "init", "a b/c"), outside+"/a_b_c")
	testenv.Contains(t, p.Read(".dsh-science-workbench.json"), `"lastProject": "a_b_c"`, `"theme": "dark"`)
}
