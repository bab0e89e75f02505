package hardship

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Each kind of page is damaged in the store's own tests. These follow the damage through the commands.
func TestADamagedLedgerIsReportedAndSalvaged(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"the first header":  func(file []byte) []byte { file[50] ^= 1; return file },
		"the second header": func(file []byte) []byte { file[os.Getpagesize()+50] ^= 1; return file },
		"every branch": func(file []byte) []byte {
			for at := 0; at < len(file); at += os.Getpagesize() {
				if file[at+8] == 1 && file[at+9] == 0 {
					copy(file[at+24:], file[at:at+8]) // its first child is itself
				}
			}
			return file
		},
		"the end": func(file []byte) []byte { return file[:len(bytes.TrimRight(file, "\x00"))*3/4] },
		"some records": func(file []byte) []byte {
			return bytes.ReplaceAll(file, []byte("cited"), []byte("CITED"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.WriteNotebook("qc.ipynb", "python3", "'cited'")
			p.script(`for i in $(seq 20); do omicos exec "early_$i = 1"; done
omicos call omicos_notebook_state '{"id": "qc.ipynb"}'; omicos exec "'cited'"; draw late
must_say 'not damaged' omicos salvage; omicos stop`)
			ledger := filepath.Join(p.Dir, ".omicos-lab", fmt.Sprint("u", os.Getuid()), "ledger.db")
			file, _ := os.ReadFile(ledger)
			if err := os.WriteFile(ledger, damage(file), 0o600); err != nil {
				t.Fatal(err)
			}
			p.Damaged = name == "the end"
			p.script(`cp $private/ledger.db damaged
refused 'omicos salvage' omicos history
refused 'omicos salvage' omicos check
refused 'omicos salvage' omicos prune
must_say 'Saved [1-9]' omicos salvage
cmp damaged $private/ledger-damaged-*.db
test "$(omicos history | grep -c early_)" -ge 8
must_say cited omicos call omicos_notebook_state '{"id": "qc.ipynb"}'
test "$(omicos exec 6*7)" = 42
touch -d '2 days ago' $private/files/*; omicos prune; grep -q late $private/files/*`)
		})
	}
}

func TestASalvageLeavesLiveKernelsAlone(t *testing.T) {
	newProject(t).script(`omicos exec 'x = "tamper"'
for at in $(grep -boa tamper $private/ledger.db | cut -d: -f1); do printf T | dd of=$private/ledger.db bs=1 seek=$at conv=notrunc status=none; done
refused 'run omicos stop' omicos salvage
test "$(omicos exec 'len(x)')" = 6
omicos stop
must_say 'the execution .* is lost' omicos salvage`)
}
