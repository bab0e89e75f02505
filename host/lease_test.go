package host

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	"omicos/internal/project"
	_ "omicos/internal/testenv/seeded"
)

func TestALeaseMovesOnlyWhenItsHolderIsProvedGone(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root, _ := os.MkdirTemp(base, "")
		p := project.Project{Root: root}
		if err := p.MakePrivate(); err != nil {
			t.Fatal(err)
		}
		var current *lease
		free := true
		rewrite := func(change func(*lease)) func(*rapid.T) {
			return func(t *rapid.T) {
				if current == nil {
					t.Skip()
				}
				change(current)
				_ = os.WriteFile(current.path(), jsonx.Raw(current), 0o600)
				// On another node even a PID that is dead here proves nothing.
				free = current.Local() && (current.Start == 0 || current.Boot == "earlier")
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"acquire": func(t *rapid.T) {
				next, err := acquire(p, nil)
				if _, held := errors.AsType[*HeldError](err); held == free || free && err != nil {
					t.Fatalf("free is %v, and got %v", free, err)
				}
				if free {
					if current != nil && current.inForce() {
						t.Fatal("two leases are in force")
					}
					current, free = next, false
				}
			},
			"two nodes take over at once": func(t *rapid.T) {
				judged, _ := holder(p)
				if current == nil || current.Local() {
					t.Skip()
				}
				first, err := acquire(p, judged)
				if _, late := acquire(p, judged); err != nil || late == nil || current.inForce() {
					t.Fatalf("the first got %v, and the second %v", err, late)
				}
				// One that dies before it has copied the ledger must not leave it open to the next host.
				first.Start = 0
				_ = os.WriteFile(first.path(), jsonx.Raw(first), 0o600)
				if _, err := acquire(p, nil); err == nil {
					t.Fatal("an unfinished takeover freed the project")
				}
				if _, err := takeOver(p, first); err != nil {
					t.Fatal(err)
				}
				current, free = nil, true
			},
			"release": func(t *rapid.T) {
				if current == nil {
					t.Skip()
				}
				current.release()
				current, free = nil, true
			},
			"its PID is reused":      rewrite(func(l *lease) { l.Start = 0 }),
			"its node rebooted":      rewrite(func(l *lease) { l.Boot = "earlier" }),
			"it is on another node":  rewrite(func(l *lease) { l.Host = "login9" }),
			"it began very long ago": rewrite(func(l *lease) { l.StartedAt = l.StartedAt.AddDate(-1, 0, 0) }),
		})
	})
}

func TestLogindSettingsAreRead(t *testing.T) {
	for _, c := range []struct {
		main, dropIn, user string
		want               bool
	}{
		{"#KillUserProcesses=yes", "", "ada", false},
		{"KillUserProcesses = yes", "", "ada", true},
		{"KillUserProcesses=yes", "", "root", false},
		{"KillUserProcesses=yes", "KillUserProcesses=no", "ada", false},
		{"KillUserProcesses=true\nKillExcludeUsers=bob ada", "", "ada", false},
		{"KillOnlyUsers=ada", "", "ada", true},
	} {
		root := t.TempDir()
		dropIns := filepath.Join(root, "etc/systemd/logind.conf.d")
		_ = os.MkdirAll(dropIns, 0o755)
		_ = os.WriteFile(filepath.Join(root, "etc/systemd/logind.conf"), []byte("[Login]\n"+c.main), 0o644)
		_ = os.WriteFile(filepath.Join(dropIns, "site.conf"), []byte(c.dropIn), 0o644)
		if got := LogoutKills(root, c.user); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
