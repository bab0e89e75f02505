package inventory

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryKindOfChangeIsNamed(t *testing.T) {
	for change, says := range map[string]string{
		"touch -r d/a ../t; echo 2 >d/a; touch -r ../t d/a": "d/a has changed",
		"rm d/a":                 "d/a is missing",
		"touch d/b":              "d/b has been added",
		"ln -sf d link":          "link has changed",
		"chmod +x d/a":           "d/a has changed",
		"echo >>../x.manifest":   "inventory",
		"touch d/a ../x.stamps":  "",
		"rm ../x.stamps":         "",
		"mkdir -p d/__pycache__": "",
	} {
		folder := filepath.Join(t.TempDir(), "x")
		shell := func(script string) {
			if said, err := exec.Command("sh", "-ec", `mkdir -p "$0"; cd "$0"; `+script+"; sleep 0.02", folder).CombinedOutput(); err != nil {
				t.Fatal(string(said))
			}
		}
		shell("mkdir d; echo 1 >d/a; ln -s d/a link")
		tree, entries, _, err := Take(t.Context(), folder)
		if err != nil || entries != 4 {
			t.Fatal(entries, err)
		}
		shell(change)
		for range 2 {
			if err := tree.Check(t.Context()); (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
				t.Errorf("after %q: %v", change, err)
			}
		}
	}
}
