package ui

import (
	"flag"
	"os"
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
				if first, taken := owners[key]; taken && first.Disabled == nil {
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
