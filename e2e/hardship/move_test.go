package hardship

import "testing"

// work leaves a history, a figure and a file that was made from another.
const work = `trap 'for at in ../study ../moved; do omicos -C "$at" stop --force >/dev/null 2>&1 || true; done; mkdir -p ../study' EXIT
echo 3 >in.txt
omicos exec 'x = int(open("in.txt").read()); _ = open("out.txt", "w").write(str(2 * x))'
draw before
must_say in.txt omicos why out.txt
`

const stillKnown = `must_say 'x = int' omicos history
omicos figure export "$(omicos figure list --json | first id)" copy.png
must_say in.txt omicos why out.txt
must_say 'all intact' omicos check
`

func TestAMovedProjectKeepsItsHistory(t *testing.T) {
	newProject(t).script(work + `omicos stop; mv ../study ../moved; cd ../moved
` + stillKnown + `grep -q before copy.png
refused 'moved or deleted' omicos -C ../study exec 1
test ! -e ../study`)
}

func TestAHostFollowsItsProjectWithItsKernels(t *testing.T) {
	newProject(t).script(work + `pid=$(host_pid); mv ../study ../moved; cd ../moved
` + stillKnown + `test "$(omicos exec x) $(host_pid)" = "3 $pid"
omicos exec '_ = open("later.txt", "w").write(open("out.txt").read())'
must_say in.txt omicos why later.txt
draw after
test "$(omicos exec --language r 'cat(getwd())')" = "$PWD"
must_say 'all intact' omicos check
omicos stop; ls $private/lease.*.released; test ! -e ../study`)
}

func TestAHostWithItsStateElsewhereIsFoundRightAfterAMove(t *testing.T) {
	newProject(t).script(`touch omicos.toml; omicos --state-dir "$HOME/state" exec 'x = 3'
trap 'omicos -C ../moved stop --force; mkdir -p ../study' EXIT
mv ../study ../moved; cd ../moved; test "$(omicos exec x)" = 3`)
}

func TestANewProjectInTheOldPlaceHasItsOwnHost(t *testing.T) {
	newProject(t).script(work + `mv ../study ../moved; mkdir ../study; cd ../study
refused NameError omicos exec x
test "$(omicos history | grep -c 'x = int')" = 0
cd ../moved
` + stillKnown + `test "$(omicos exec x)" = 3`)
}

func TestACellRunsThroughAMoveAndItsResultReachesTheNotebook(t *testing.T) {
	p := newProject(t)
	p.WriteNotebook("slow.ipynb", "python3", "import os, time\nopen('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('finish' + 'ed' * 20_000)")
	p.script(work + `state=$(omicos call omicos_notebook_state '{"id": "slow.ipynb"}')
cell=$(sed 1,/cells/d <<<"$state" | first id)
omicos call omicos_notebook_run '{"id": "slow.ipynb", "revision": 1, "cell_id": "'$cell'", "operation_id": "1", "background": true}'
await test -e began; mv ../study ../moved; cd ../moved
must_say busy omicos status
touch go
await says finisheded omicos call omicos_notebook_state '{"id": "slow.ipynb"}'
omicos stop; grep -q finisheded slow.ipynb; test ! -e ../study`)
}

func TestAResultReachesAMovedNotebookThatNobodyOpensAgain(t *testing.T) {
	p := newProject(t)
	p.WriteNotebook("slow.ipynb", "python3", "import os, time\nopen('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('finish' + 'ed')")
	p.script(work + `cell=$(omicos call omicos_notebook_state '{"id": "slow.ipynb"}' | sed 1,/cells/d | first id)
omicos call omicos_notebook_run '{"id": "slow.ipynb", "revision": 1, "cell_id": "'$cell'", "operation_id": "1", "background": true}'
await test -e began; mv ../study ../moved; cd ../moved; touch go
await grep -q finished slow.ipynb`)
}

func TestAStateFolderElsewhereFollowsTheProjectToo(t *testing.T) {
	newProject(t).script(`touch omicos.toml; omicos history --state-dir ../state; omicos exec --state-dir ../state 1
` + work + `mv ../study ../moved; cd ../moved
await says 'PID' omicos status
must_say 'x = int' omicos history
draw after; test ! -e .omicos-lab; test ! -e ../study`)
}

func TestTheHistoryOutlastsTheDeletionOfThePrivateFolder(t *testing.T) {
	newProject(t).script(`omicos exec 'x = 7'; rm -r .omicos-lab
must_say 'written the history again' omicos status
test "$(omicos exec x)" = 7
omicos stop
must_say 'x = 7' omicos history`)
}
