package hardship

import (
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

// litter is what crashes leave.
const litter = `mkdir -p $private/{files,outputs,inbox,pipeline-jobs/11111111-2222-4333-8444-555555555555,serve/old}
for name in files/$(sha256sum <<<orphan | cut -c-64).png files/.omicos-save-X outputs/11111111-2222-4333-8444-666666666666.jsonl \
	inbox/.omicos-save-Y ledger.db.new pipeline-jobs/11111111-2222-4333-8444-555555555555/job serve/old/log; do echo orphan >$private/$name; done
age() { find $private -exec touch -d '40 days ago' {} +; }
`

func TestPruneRemovesOnlyWhatNoRecordCites(t *testing.T) {
	newProject(t).script(`draw cited; omicos exec 'print("long" * 50_000)' >/dev/null
` + litter + `must_say 'nothing to prune' omicos prune
echo mentioned >$private/files/$(sha256sum <<<mentioned | cut -c-64).png
omicos exec "# in no field of its own: $(sha256sum <<<mentioned)"
echo unknown >$private/files/notes.txt; age
must_say 'Would free' omicos prune --dry-run; test "$(grep -rlx orphan $private | wc -l)" = 7
must_say 'figures .* 2 files' omicos prune
test -z "$(grep -rlx orphan $private)"
rm $private/files/notes.txt; grep -q mentioned $private/files/*
must_say 'long outputs .* 1 file' omicos status --size
must_say 'private folder .*ledger' omicos doctor`)
}

func TestPruneByAgeKeepsReceiptsFiguresAndTheCopiesOfSavedOnes(t *testing.T) {
	p := newProject(t)
	p.Env = append(p.Env, "VIRTUAL_ENV="+filepath.Dir(filepath.Dir(testenv.Python(t, testenv.Plots))))
	p.script(`omicos exec 'print("long" * 50_000, "the end")' >/dev/null; long=$(omicos history --json | first id)
plot() { omicos exec "import matplotlib.pyplot as plt; plt.plot([0, $1]);" >/dev/null; figure=$(omicos figure list --json | first id); omicos figure export $figure $1.svg; }
plot 1; saved=$(omicos figure save $figure --title Kept --json | first id)
plot 2
` + litter + `age; omicos prune --older-than 1; test "$(ls $private/files/*.pdf $private/outputs/$long.jsonl | wc -l)" = 3
omicos prune --older-than 0
test "$(ls $private/files/*.pdf | wc -l)" = 1; test ! -e $private/outputs/$long.jsonl
must_say 'the end' omicos history $long --output
omicos figure export $saved kept.pdf
omicos figure export $figure 2.png
refused pruned omicos figure export $figure gone.pdf`)
}

func TestPruneSparesTheOutputThatAFailingStepGivesBack(t *testing.T) {
	p := newProject(t)
	p.Write("p.toml", "title = 'p'\ninputs = ['in.txt']\n[[steps]]\nid = 'a'\noutputs = ['out.txt']\n"+
		"shell = 'test ! -e fail || { touch began; until test -e pruned; do sleep 0.05; done; exit 1; }; cp in.txt out.txt'\n")
	p.script(`echo first >in.txt; omicos pipeline run p.toml; echo second >in.txt; touch fail
omicos pipeline run p.toml &
await test -e began; touch -c -d '2 days ago' $private/.omicos-save-*; omicos prune; touch pruned
if wait $!; then exit 1; fi; test "$(cat out.txt)" = first`)
}

func TestPruningBesideWritersLosesNothing(t *testing.T) {
	// Each figure is there already as an old orphan, so its writer and the pruning want the same file.
	newProject(t).script(`draw first
for i in $(seq 30); do printf image$i >$private/files/$(printf image$i | sha256sum | cut -c-64).png; done; touch -d '2 days ago' $private/files/*
(for i in $(seq 30); do draw image$i; done; touch done) &
until test -e done; do omicos prune >/dev/null; done; wait $!
must_say '31 files: all intact' omicos check`)
}

func TestPruneShrinksTheLedgerUnderALiveKernel(t *testing.T) {
	p := newProject(t)
	p.Write("big.py", "x = 7 # "+strings.Repeat("z", 1_500_000))
	p.script(`omicos exec - <big.py; before=$(du -k $private/ledger.db | cut -f1)
must_say 'ledger .* dead pages' omicos prune
test "$(du -k $private/ledger.db | cut -f1)" -lt $((before - 1000))
test "$(omicos exec x)" = 7; omicos stop
test "$(omicos history | grep -c succeeded)" = 2`)
}
