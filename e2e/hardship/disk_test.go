package hardship

import "testing"

const smallDisk = `mkdir disk; mount -t tmpfs -o size=6m tmpfs disk; cp *.ipynb disk; cd disk
fill() { cat /dev/zero >>filler 2>/dev/null || true; }
`

func TestAFullDiskIsNamedAndPruneGetsOutOfIt(t *testing.T) {
	p := newProject(t)
	p.WriteNotebook("qc.ipynb", "python3", "print('x' * 100_000)")
	p.withMounts(smallDisk + `omicos exec 'print("long" * 200_000)' >/dev/null; omicos stop; cp qc.ipynb ../before; fill
refused 'no space left.*omicos prune' omicos exec 1
refused 'no space left' omicos run qc.ipynb --inplace; cmp qc.ipynb ../before
must_say 'long outputs' omicos status --size
must_say 'long outputs' omicos prune --older-than 0
must_say longlong omicos history --json
must_say 'all intact' omicos check`)
}

func TestAFirstStartOnAFullDiskLeavesNothingInTheWay(t *testing.T) {
	p := newProject(t)
	p.WriteNotebook("qc.ipynb", "python3", "1")
	p.withMounts(smallDisk + `fill
until said=$(omicos call omicos_execution_status 2>&1); do
	must_say 'no space left' echo "$said"; truncate -s -4K filler
done
rm filler; test "$(omicos exec 6*7)" = 42; must_say 'all intact' omicos check`)
}

func TestAFullHomeDoesNotStopAProjectOnAnotherDisk(t *testing.T) {
	newProject(t).withMounts(`mount -t tmpfs -o size=4k tmpfs ~; cat /dev/zero >~/filler 2>/dev/null || true
test "$(omicos exec 6*7)" = 42; must_say 6 omicos history`)
}

func TestAReadOnlyProjectKeepsItsStateWithTheUser(t *testing.T) {
	p := newProject(t)
	p.WriteNotebook("qc.ipynb", "python3", "print(open('in.txt').read())")
	p.Write("in.txt", "counts")
	const use = `before=$(ls -AR)
must_say counts omicos exec 'open("in.txt").read()'; draw kept; omicos stop
must_say in.txt omicos history
omicos figure export "$(omicos figure list --json | first id)" ~/kept.png --force
must_say qc.ipynb omicos call omicos_notebook_state '{"id": "qc.ipynb"}'
omicos run qc.ipynb ~/out.ipynb; grep -q counts ~/out.ipynb
refused 'read-only' omicos run qc.ipynb
omicos stop; test "$(ls -AR)" = "$before"
`
	p.unprivileged("trap 'chmod -R u+w .' EXIT; chmod -R a-w .\n" + use)
	p.withMounts("rm -r ~/.local; mount --bind -o ro . .; cd $PWD\n" + use)
}

func TestAHistoryThatWasMadeReadOnlyIsNeitherChangedNorHidden(t *testing.T) {
	newProject(t).unprivileged(`omicos exec 'x = 7'; omicos stop
trap 'chmod -R u+w .' EXIT; chmod -R a-w .; before=$(ls -AlR --full-time)
refused 'read-only; make it writable' omicos history
test "$(ls -AlR --full-time)" = "$before"
chmod -R u+w .omicos-lab; must_say 'x = 7' omicos history`)
}
