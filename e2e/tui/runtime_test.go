package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestDiskSpaceIsShownAndPruned(t *testing.T) {
	p := python(t, "1")
	u := open(p, tall).press("R").sees("[1]")
	private, _ := filepath.Glob(p.Path(".omicos-lab/u*"))
	litter, _ := filepath.Rel(p.Dir, filepath.Join(private[0], "files", ".omicos-save-left"))
	p.Write(litter, strings.Repeat("x", 2_000_000))
	if err := os.Chtimes(p.Path(litter), time.Time{}, time.Now().AddDate(0, 0, -1)); err != nil {
		t.Fatal(err)
	}
	u.command("Runtime").sees("Next kernel").press("S").sees("This project", "ledger").press(enter).sees("Freed 2")
	if p.Exists(litter) {
		t.Error("the unfinished write is still there")
	}
}
