package hardship

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"omicos/internal/testenv"
)

func TestAFrozenClientHoldsNobodyUp(t *testing.T) {
	newProject(t).script(`omicos exec 'import os, time
print("began", flush=True)
while not os.path.exists("go"): time.sleep(0.01)
for i in range(20_000): print(i, "x" * 500)' >got & frozen=$!
trap 'kill -CONT $frozen 2>/dev/null || true' EXIT
await grep -q began got; kill -STOP $frozen; touch go
test "$(omicos exec i)" = 19999
must_say 'all intact' omicos check; omicos prune
kill -CONT $frozen; wait $frozen; test "$(wc -l <got)" = 20001

omicos exec 'print("again", flush=True); time.sleep(600)' >got 2>&1 & frozen=$!
await grep -q again got; kill -STOP $frozen; pid=$(host_pid)
omicos stop --force; gone $pid`)
}

func TestThirtyTwoClientsEachGetTheirOwnAnswers(t *testing.T) {
	newProject(t).script(`omicos exec 'count = 0'
client() {
	for round in 1 2; do
		test "$(omicos exec "count += 1; print($1, $round)")" = "$1 $round"
		must_say "print($1, $round)" omicos history --query "print($1, $round)"
	done
}
for i in $(seq 32); do client $i & clients+=($!); done
for pid in "${clients[@]}"; do wait $pid; done
test "$(omicos exec count)" = 64`)
}

// limited runs a script as an ordinary user who has no other processes, since a limit counts them all.
func limited(t *testing.T, offset int, text string) {
	t.Parallel()
	if os.Getuid() != 0 {
		testenv.Missing(t, "root, to become a user without processes,")
	}
	user := fmt.Sprint(40_000 + os.Getpid()%5000*4 + offset)
	home, err := os.MkdirTemp("", "omicos-limited-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = os.RemoveAll(home), os.RemoveAll("/tmp/omicos-"+user) })
	p := project{&testenv.Project{T: t, Dir: home, Env: []string{"HOME=" + home, "PATH=" + home + ":" + filepath.Dir(testenv.Program(t, "/usr/bin/python3"))}}}
	p.script("cp " + testenv.Binary + " .; mkdir study; chown -R " + user + " .")
	p.script("cd study; trap 'omicos stop --force >/dev/null' EXIT\n"+text, testenv.Program(t, "setpriv"), "--reuid="+user, "--regid="+user, "--clear-groups")
}

func TestACellThatUsesUpTheProcessLimitKillsNothing(t *testing.T) {
	limited(t, 0, `ulimit -u 50
test "$(omicos exec 'x = 7; x')" = 7; pid=$(host_pid)
omicos exec 'import threading, time
release, refusals = threading.Event(), 0
while refusals < 100:
    try: threading.Thread(target=release.wait).start()
    except RuntimeError: refusals += 1; print("full " * 5000, flush=True); time.sleep(0.01)
release.set()' >said
test "$(grep -c full said)" = 100
test "$(omicos exec x) $(host_pid)" = "7 $pid"`)
}

func TestAHostWithFewFilesServesManyClientsInTurn(t *testing.T) {
	limited(t, 1, `ulimit -n 32
test "$(omicos exec 'x = 7; x')" = 7; pid=$(host_pid)
omicos exec 'import time; time.sleep(2)' &
for i in $(seq 30); do omicos exec "print(str($i) * 20_000)" >out$i & clients+=($!); done
for client in "${clients[@]}"; do wait $client; done
test "$(omicos exec x) $(host_pid)" = "7 $pid"; must_say 'all intact' omicos check`)
}
