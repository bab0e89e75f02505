package tui

import (
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestAFailedImportLeadsToAnEnvironmentThatIsSelectedAndRolledBack(t *testing.T) {
	p := python(t, "import absent")
	testenv.Wheel(p, "absent", "1.0", "")
	u := open(p, tall).press("R").sees("has no absent. Add it with")
	u.command("Runtime").sees("Next kernel").press("n").sees("Wheels").press("absent", tab, "venv", tab, "wheels", ctrl('s')).sees("Install venv?")
	u.press(enter).sees("Built from", "Inventory").press("s").sees("Restart the kernel to switch.")
	u.press("u").sees("Python: venv").press("p").loses("Restart the kernel to switch.")
	saved, _ := filepath.Glob(p.Path("*.ipynb"))
	if strings.Contains(p.Read(filepath.Base(saved[0])), "Add it with") {
		t.Error("the advice was saved")
	}
}
