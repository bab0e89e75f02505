package ui

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"omicos/ui/keys"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

func TestTheKeyReferenceIsCurrent(t *testing.T) {
	const path = "../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(KeyReference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, _ := os.ReadFile(path); string(page) != KeyReference() {
		t.Error("docs/keys.md is stale; run go test ./ui -run Reference -update")
	}
}

func TestDefaultKeysAreSpelledRightAndUniqueInTheirScope(t *testing.T) {
	defaults := keys.Bindings{}
	for _, scope := range Scopes() {
		if defaults[scope.Name] != nil {
			t.Errorf("two scopes are called %s", scope.Name)
		}
		defaults[scope.Name] = map[string][]string{}
		owners := map[string]keys.Action{}
		for _, action := range scope.Actions {
			if _, twice := defaults[scope.Name][action.ID]; twice {
				t.Errorf("%s has two actions called %s", scope.Name, action.ID)
			}
			defaults[scope.Name][action.ID] = action.Keys
			for _, key := range action.Keys {
				if first, taken := owners[key]; taken && first.Disabled == nil && scope.Name != keys.Common {
					t.Errorf("%s.%s never gets %s from %s", scope.Name, action.ID, key, first.ID)
				}
				owners[key] = action
			}
		}
	}
	if err := defaults.Check(Scopes()); err != nil {
		t.Error(err)
	}
}

func TestRebindingIsChecked(t *testing.T) {
	for _, c := range []struct {
		bindings  keys.Bindings
		complaint string
	}{
		{keys.Bindings{"notebook": {"run": {"f5", "ctrl+alt+r", "ctrl+b x"}, "clear-all": {"alt+x"}}}, ""},
		{keys.Bindings{"notebook": {"run": {"ctrl+s"}, "save": {}}}, ""},
		{keys.Bindings{"pager": {"copy": {"ctrl+r"}}}, ""},
		{keys.Bindings{"common": {"edit": {"f4"}}}, ""},
		{keys.Bindings{"common": {"search": {"ctrl+p"}}}, "clashes with ui.keys.app.palette"},
		{keys.Bindings{"note": {"run": {"f5"}}}, "there is no [ui.keys.note]"},
		{keys.Bindings{"notebook": {"rum": {"f5"}}}, "no such action"},
		{keys.Bindings{"notebook": {"run": {"return"}}}, "is not a key"},
		{keys.Bindings{"notebook": {"run": {"alt+ctrl+r"}}}, "in that order"},
		{keys.Bindings{"notebook": {"run": {"f99"}}}, "is not a key"},
		{keys.Bindings{"notebook": {"run": {"shift+r"}}}, `such as "R"`},
		{keys.Bindings{"notebook": {"run": {"ctrl+G"}}}, "lower case"},
		{keys.Bindings{"notebook": {"run": {"ctrl+s"}}}, "clashes with ui.keys.notebook.save"},
		{keys.Bindings{"app": {"quit": {"d"}}}, "clashes with ui.keys.cells.delete"},
		{keys.Bindings{"editor": {"undo": {"ctrl+p"}}}, "clashes with ui.keys.app.palette"},
	} {
		err := c.bindings.Check(Scopes())
		if (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%v gave %v, want %q", c.bindings, err, c.complaint)
		}
	}
}

// The notebook keeps Jupyter's keys, and any text an editor's.
var borrowed = []string{"notebook", "cells", "editing", "completion", "find", "input", "console", "editor", "question-text"}

// exceptions are keys that users know from elsewhere, or that belong to a set of their own.
var exceptions = map[string]string{
	"table.next": "less", "pager.next": "less", "figure.next": "less", "figure.zoom-in": "beside +",
	"table.sort": "VisiData", "table.filter-cell": "VisiData", "files.descend": "beside +", "anndata.numbers": "its initial",
	"request.approve": "yes or no", "request.deny": "yes or no", "request.grant": "as omicos approve asks",
	"assembly.add": "Jupyter", "pipeline-steps.add-above": "Jupyter", "assembly.left": "vi", "assembly.raise": "vi", "assembly.lower": "vi", "assembly.taller": "beside +",
	"request.down": "vi", "request.up": "vi", "pipeline-run.output-up": "vi", "pipeline-run.output-down": "vi",
	"research.finding": "its initial", "cellbook.feedback": "its initial", "runtime.use": "its initial", "runtime.use-found": "its initial",
}

func TestAVerbHasOneKeyAndOneWordInEveryPane(t *testing.T) {
	vocabulary := keys.Vocabulary().Actions
	for _, scope := range Scopes() {
		for _, action := range scope.Actions {
			name := scope.Name + "." + action.ID
			if slices.Contains(borrowed, scope.Name) || exceptions[name] != "" {
				continue
			}
			if action.Verb != "" {
				if key := keys.Vocabulary().Find(action.Verb).Keys[0]; !slices.Contains(action.Keys, key) {
					t.Errorf("%s lacks %s, the key of %s", name, key, action.Verb)
				}
				continue
			}
			for _, verb := range vocabulary {
				isLetter := len(verb.Keys[0]) == 1 || verb.Keys[0] == "d d"
				if first, _, _ := strings.Cut(verb.Keys[0], " "); isLetter && (slices.Contains(action.Keys, first) || slices.Contains(action.Keys, verb.Keys[0])) {
					t.Errorf("%s takes %s, which means %s", name, verb.Keys[0], verb.Verb)
				}
				if isLetter && !verb.Moves && action.Hint == verb.Verb && action.Keys[0] != "enter" {
					t.Errorf("%s says %q without being that verb", name, action.Hint)
				}
			}
			for _, synonym := range []string{"Find", "Remove", "Reload", "Cancel the", "Revoke", "Back to"} {
				if strings.HasPrefix(action.Label, synonym) {
					t.Errorf("%s says %q, for which there is a common word", name, synonym)
				}
			}
		}
	}
}
