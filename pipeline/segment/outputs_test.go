package segment

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAMovedProjectIsNotMadeAnew(t *testing.T) {
	root := filepath.Join(t.TempDir(), "moved")
	_, err := findLeftovers(root, Unit{}).clearWay(Task{Files: []string{"results/a"}})
	if _, missing := os.Stat(root); err == nil || missing == nil {
		t.Errorf("got %v, and of the old folder %v", err, missing)
	}
}
