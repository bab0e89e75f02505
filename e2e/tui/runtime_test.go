package tui

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedImportLeadsToAnEnvironmentThatIsSelectedAndRolledBack(t *testing.T) {
	p := python(t, "import absent")
	p.Write("omicos.lock", "# no packages\n")
	u := open(p, tall).press("R").sees("has no absent. Add it with")
	u.command("Runtime").sees("Next kernel").press("b").sees("omicos.lock").press(ctrl('s')).sees("Install venv?")
	u.press(enter).sees("Built from", "Inventory").press("s").sees("Restart the kernel to switch.")
	u.press("u").sees("Python: venv").press("p").loses("Restart the kernel to switch.")
	saved, _ := filepath.Glob(p.Path("*.ipynb"))
	if strings.Contains(p.Read(filepath.Base(saved[0])), "Add it with") {
		t.Error("the advice was saved")
	}
}
