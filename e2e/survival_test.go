package e2e

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/op"
	omicosproject "omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/testenv"
	"omicos/kernel"
	"omicos/notebook/document"
)

func socketOf(p *project) string {
	socket, err := omicosproject.Project{Root: p.Dir}.Socket()
	if err != nil {
		p.T.Fatal(err)
	}
	return socket
}

// connect starts a host, and speaks to it as the TUI or an agent would.
func connect(p *project, role op.Role) *rpc.Client {
	p.Must("call", "omicos_execution_status", arguments("language", "r"))
	client, err := rpc.Dial(socketOf(p), op.Caller{Role: role, Session: "test", Env: p.Env, Via: "test"})
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(client.Close)
	return client
}

func must[Out any](out Out, err error) Out {
	if err != nil {
		panic(err)
	}
	return out
}

var ctx = context.Background()

// crashWitness is what clients were told before a host was killed.
type crashWitness struct {
	sync.Mutex
	accepted map[string]execution.SubmitInput
	finished map[string]string
	saved    int
}

func (w *crashWitness) execute(client *rpc.Client, name string) error {
	in := execution.SubmitInput{OperationID: name, Code: fmt.Sprintf(`import os, time
with open("ran", "a") as log: log.write(f"%s {os.getpid()}\n")
time.sleep(0.002); print("%[1]s" * %d)`, name, 1+len(name)%2*5000)}
	submitted, err := execution.OpSubmit.Call(ctx, client, in)
	if err != nil {
		return err
	}
	w.Lock()
	w.accepted[submitted.Receipt.ID] = in
	w.Unlock()
	ended, err := execution.Follow(ctx, client, submitted.Receipt.ID, func(kernel.Output) {}, func(string) {})
	if err == nil {
		w.Lock()
		w.finished[ended.ID] = string(ended.State) + ended.Output
		w.Unlock()
	}
	return err
}

func (w *crashWitness) edit(client *rpc.Client, name string) error {
	view, err := document.OpOpen.Call(ctx, client, document.OpenInput{Path: "work.ipynb", Create: true})
	if err != nil {
		return err
	}
	cells := []document.Cell{{ID: "a", Kind: "code", Source: fmt.Sprint(w.saved + 1)}}
	heading, err := document.OpSave.Call(ctx, client, document.SaveInput{ID: view.ID, Revision: view.Revision, Cells: cells})
	if err != nil {
		return err
	}
	w.saved++
	_, err = document.OpRun.Call(ctx, client, document.RunInput{ID: view.ID, Revision: heading.Revision, Cells: []string{"a"}, OperationID: name})
	time.Sleep(5 * time.Millisecond)
	return err
}

func TestKillingTheHostLosesNothingAcknowledged(t *testing.T) {
	p := quickProject(t)
	p.Write("ran", "")
	random := rand.New(rand.NewPCG(1, 2))
	var before *crashWitness
	saved, ended := 0, map[execution.State]int{}
	for round := range 201 {
		client := connect(p, op.Owner)
		if report := must(host.OpCheck.Call(ctx, client, op.None{})); len(report.Problems) > 0 {
			t.Fatalf("round %d: %v", round, report.Problems)
		}
		if before != nil {
			before.verify(p, client, ended)
			saved = before.saved
		}
		if round == 200 {
			break
		}
		before = &crashWitness{accepted: map[string]execution.SubmitInput{}, finished: map[string]string{}, saved: saved}
		pid := must(host.OpStatus.Call(ctx, client, op.None{})).Process.PID
		var work sync.WaitGroup
		for worker, step := range []func(*rpc.Client, string) error{before.execute, before.execute, before.edit} {
			work.Go(func() {
				var err error
				for i := 0; err == nil; i++ {
					err = step(client, fmt.Sprintf("r%d-w%d-%d", round, worker, i))
				}
				if op.CodeOf(err) != op.Gone {
					t.Errorf("round %d: %v", round, err)
				}
			})
		}
		// Most kills come once code is running, and the rest while kernels start.
		if size := len(p.Read("ran")); round%4 > 0 {
			testenv.Eventually(t, "code to run", func() bool { return len(p.Read("ran")) > size })
		}
		time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
		_ = syscall.Kill(pid, syscall.SIGKILL)
		work.Wait()
	}

	ran, kernels := map[string]bool{}, map[int]bool{}
	for line := range strings.Lines(p.Read("ran")) {
		var name string
		var pid int
		if _, _ = fmt.Sscan(line, &name, &pid); ran[name] {
			t.Errorf("%s ran twice", name)
		}
		ran[name], kernels[pid] = true, true
	}
	testenv.Eventually(t, "every kernel to be gone", func() bool {
		return script(p, `for cwd in /proc/[0-9]*/cwd; do [ "$cwd" -ef . ] && grep -qa python "${cwd%cwd}comm" && exit 1; done; exit 0`).Code == 0
	})
	if ended[execution.Succeeded] < 100 || ended[execution.Interrupted] < 100 {
		t.Errorf("the kills did not come during work: %v", ended)
	}
	t.Logf("acknowledged: %v, on %d kernels", ended, len(kernels))
}

func (w *crashWitness) verify(p *project, client *rpc.Client, ended map[execution.State]int) {
	t := p.T
	equal(t, must(host.OpStatus.Call(ctx, client, op.None{})).Active, 0)
	for _, state := range []execution.State{execution.Queued, execution.Running} {
		for _, r := range must(execution.OpSnapshot.Call(ctx, client, op.None{})).Executions {
			if r.State == state {
				t.Errorf("%s still reads %s", r.OperationID, state)
			}
		}
	}
	for id, in := range w.accepted {
		r := must(execution.OpSubmit.Call(ctx, client, in)).Receipt
		ended[r.State]++
		told, finished := w.finished[id]
		if r.ID != id || finished && told != string(r.State)+r.Output || r.State != execution.Succeeded && r.State != execution.Interrupted {
			t.Errorf("%s: told %.40q, and now %s %s %s", in.OperationID, told, r.ID, r.State, r.Error)
		}
	}
	if w.saved > 0 {
		source := string(p.Notebook("work.ipynb").Cells[0].Source)
		if source != fmt.Sprint(w.saved) && source != fmt.Sprint(w.saved+1) {
			t.Errorf("save %d was acknowledged, and the file has %s", w.saved, source)
		}
	}
}

func TestAKilledHostTakesEveryProcessWithItAndKeepsTheOutput(t *testing.T) {
	p := quickProject(t)
	r := runPython(p, "1", leavesAProcess+"print('so far')\nimport ctypes; ctypes.PyDLL(None).sleep(600)", "background", true)
	pids := pidsIn(p, "pids")
	testenv.Eventually(t, "output on disk", func() bool { return script(p, "grep -q 'so far' .omicos-lab/*/outputs/*").Code == 0 })
	_ = syscall.Kill(status(p).Process.PID, syscall.SIGKILL)
	awaitGone(t, pids...)
	after := receiptOf(p, r.ID)
	equal(t, string(after.State)+" "+after.Output, "interrupted so far\n")
}

func TestManyClientsStartOneHost(t *testing.T) {
	p := quickProject(t)
	result := script(p, `for i in $(seq 16); do omicos exec 'import os; os.getpid()' & done | sort | uniq -c`)
	equal(t, strings.Fields(result.Stdout)[0]+result.Stderr, "16")
}

func TestAnIdleHostExitsAndOneWithAKernelRemakesItsSocket(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "x = 7")
	pid := status(p).Process.PID
	_ = os.Remove(socketOf(p))
	equal(t, p.Must("exec", "x"), "7\n")
	p.Must("stop", "--kernel", "python")
	awaitGone(t, pid)
}

func TestAHostOnAnotherNodeIsNamedAndNeverSignalled(t *testing.T) {
	p := quickProject(t)
	p.Configure("[ssh]\ncommand = 'false'")
	p.Must("exec", "x = 7")
	pid := status(p).Process.PID
	// Another node has its own name and its own socket folder; the host's PID is alive there too.
	elsewhere := func(command string) testenv.Result {
		return inNamespaces(p, "hostname login2; mkdir -p /tmp/omicos-0; mount -t tmpfs -o mode=700 tmpfs /tmp/omicos-0; "+command)
	}
	if os.Getuid() != 0 {
		testenv.Missing(t, "root, whose ID is the same in a user namespace,")
	}
	listing := script(p, "ls -l --full-time .omicos-lab/*").Stdout
	node, _ := os.Hostname()
	for _, command := range []string{"exec 1", "stop --force", "status"} {
		oneMessage(t, elsewhere("omicos "+command), "on "+node, fmt.Sprint("PID ", pid), "started 20", "omicos takeover")
	}
	elsewhere("omicos takeover").Expect(t, 2, "--yes")
	equal(t, script(p, "ls -l --full-time .omicos-lab/*").Stdout, listing)
	equal(t, p.Must("exec", "x"), "7\n")
	p.Fails(1, says("omicos stop"), "takeover", "--yes")

	taken := elsewhere("omicos takeover --yes && omicos history && omicos check && omicos stop")
	taken.Expect(t, 0)
	testenv.Contains(t, taken.Stdout, "ledger-before-", "x = 7", "all intact")
	awaitGone(t, pid)
}

func TestACopiedProjectGetsItsOwnHostAndADeletedOneIsNotRemade(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "x = 7")
	result := script(p, "cp -a . ../copy; omicos -C ../copy exec x; omicos -C ../copy stop; rm -r ../copy; omicos -C ../copy exec 1; test ! -e ../copy")
	result.Expect(t, 0, "NameError", "moved or deleted")
}

func TestALockedOrForeignLedgerIsExplained(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "1")
	p.Must("stop")
	p.WriteNotebook("in.ipynb", "python3", "1")
	oneMessage(t, script(p, "flock .omicos-lab/*/ledger.db sh -c 'omicos run in.ipynb --log-level ERROR && omicos exec 1'"), "cannot lock", "--state-dir")

	p.Damaged = true
	oneMessage(t, script(p, "yes | head -c 65536 | tee copy >$(echo .omicos-lab/*/ledger.db); omicos exec 1"), "the ledger is damaged", "omicos salvage")
	script(p, "cmp copy .omicos-lab/*/ledger.db; rm -r .omicos-lab; ln -s /tmp .omicos-lab; omicos exec 1").Expect(t, 1, "not a link")
}

func TestCheckFindsChangedBytes(t *testing.T) {
	p := quickProject(t)
	p.Damaged = true
	r := runPython(p, "1", "class P:\n    def _repr_png_(self): return b'image'\nP() # tamper")
	p.Must("stop")
	p.Write(r.Artifacts[0].Path, "other")
	script(p, "sed -i s/tamper/TAMPER/g .omicos-lab/*/ledger.db").Expect(t, 0)
	testenv.Contains(t, p.Fails(1, nil, "check").Stdout, r.ID+`" does not match its digest`, "does not match its hash", "3 problems")
	p.Fails(1, says("does not match its digest"), "history", r.ID)
}

func TestAFullDiskPausesTheHostAndTheKernelLivesOn(t *testing.T) {
	p := quickProject(t)
	result := inNamespaces(p, `mkdir disk; mount -t tmpfs -o size=4m tmpfs disk; cd disk
trap 'omicos stop --force >/dev/null' EXIT
omicos exec 'x = 7
import os; os.system("cat /dev/zero >filler 2>/dev/null"); print("y" * 100_000)' >../first 2>../said &
until grep -q paused ../said; do sleep 0.05; done
omicos exec "'$(head -c 100000 /dev/zero | tr -c z z)'"; echo refused $?
rm filler; wait; cat ../said >&2; wc -c <../first; omicos exec x; omicos check`)
	result.Expect(t, 0, "paused: ", "no space left on device", "cannot write the ledger")
	testenv.Contains(t, result.Stdout, "refused 1\n100001\n7\n", "all intact")
}

func TestClassesAndProtocolsAreEnforcedByTheHost(t *testing.T) {
	p := quickProject(t)
	agent := connect(p, op.Agent)
	_, err := execution.ToolRunPython.Call(ctx, agent, execution.RunInput{Code: "1", OperationID: "1"})
	equal(t, op.CodeOf(err), op.Denied)
	_, err = host.OpStop.Call(ctx, agent, host.StopInput{})
	equal(t, op.CodeOf(err), op.Denied)
	equal(t, len(must(execution.ToolHistory.Call(ctx, agent, execution.HistoryInput{})).Items), 0)

	for hello, refused := range map[string]bool{`{"protocol": 2, "caller": {"role": "owner"}}`: true, `{"caller": {"role": "owner"}}`: false} {
		conn := must(net.Dial("unix", socketOf(p)))
		lines := bufio.NewReader(conn)
		ask := func(line string) string {
			_, _ = fmt.Fprintln(conn, line)
			return must(lines.ReadString('\n'))
		}
		equal(t, strings.Contains(ask(hello), "speaks protocol 1, not 2"), refused)
		equal(t, strings.Contains(ask(`{"id": 1, "op": "host.status"}`), `"code":"protocol"`), refused)
		testenv.Contains(t, ask(`{"id": 2, "op": "omicos_runtime_capabilities"}`), "omicos.capabilities/1")
		_ = conn.Close()
	}
}

func TestAViewResumesFromItsLastEvent(t *testing.T) {
	p := quickProject(t)
	first := runPython(p, "1", "1")
	seen := must(execution.OpSnapshot.Call(ctx, connect(p, op.Owner), op.None{}))
	equal(t, fmt.Sprint(seen.Shown, seen.Total, seen.Active, seen.HasMore, seen.Executions[0].ID == first.ID), "1 1 0 false true")
	p.Must("stop")
	second := runPython(p, "2", "2")
	var missed []string
	for _, event := range must(host.OpEvents.Call(ctx, connect(p, op.Owner), host.EventsInput{After: seen.LastEvent, Wait: true})) {
		missed = append(missed, fmt.Sprint(event.Number-seen.LastEvent, event.ID == second.ID, event.Revision))
	}
	equal(t, strings.Join(missed, ", "), "1 true 1, 2 true 2, 3 true 3")
}

func TestAHostSaysThatItsStateWasDeletedAndKeepsWorking(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "x = 7")
	result := script(p, `rm -r .omicos-lab; omicos exec 'print(str(x) * 20_000)' | wc -c; omicos stop`)
	result.Expect(t, 0, "private folder was deleted")
	testenv.Contains(t, result.Stdout, "20001")
}

func TestAProjectMadeAgainDoesNotKeepTheDeletedOnesHost(t *testing.T) {
	p := quickProject(t)
	script(p, "mkdir inner").Expect(t, 0)
	var running receipt
	p.JSON(&running, "-C", "inner", "call", "omicos_run_python", arguments("operation_id", "1", "background", true,
		"code", "import os; open('../pids', 'w').write(str(os.getpid()))\n"+waitsFor(p.Path("go"))+"print('x' * 20_000)"))
	pids := pidsIn(p, "pids")
	script(p, "rm -r inner; mkdir inner; touch go").Expect(t, 0)
	awaitGone(t, pids...)
}

func TestAStateFolderThatARunningHostCannotUseIsPointedOut(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "1")
	script(p, "omicos exec --state-dir ../elsewhere 1").Expect(t, 0, "takes effect after omicos stop")
}

func TestTheEndOfALongOutputIsRecoveredAfterACrash(t *testing.T) {
	p := quickProject(t)
	r := runPython(p, "1", "for _ in range(200): print('x' * 100_000)\nprint('the end')\n"+waitsFor("never"), "background", true)
	testenv.Eventually(t, "output on disk", func() bool { return script(p, "grep -q 'the end' .omicos-lab/*/outputs/*").Code == 0 })
	pid := status(p).Process.PID
	_ = syscall.Kill(pid, syscall.SIGKILL)
	awaitGone(t, pid)
	after := receiptOf(p, r.ID)
	equal(t, fmt.Sprint(len(after.Output), after.Truncated, strings.Contains(after.Output, "x\nthe end")), "128000 true true")
}

func TestTheDeathOfAnIdleKernelIsToldOnceEvenByTheNextHost(t *testing.T) {
	p := quickProject(t)
	p.Must("exec", "x = 7")
	before := status(p)
	_ = syscall.Kill(before.Kernels[0].PID, syscall.SIGKILL)
	awaitGone(t, before.Process.PID)
	testenv.Contains(t, runPython(p, "1", "1").Output, "without the earlier variables", "SIGKILL")
	p.Must("stop")
	equal(t, runPython(p, "2", "1").Output, "1\n")
}

func TestASetupLineDiesWithItsOwner(t *testing.T) {
	p := quickProject(t)
	p.Write("omicos.toml", `setup = "sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait"`)
	p.WriteNotebook("in.ipynb", "python3", "1")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		_ = os.Remove(p.Path("pids"))
		run := startInBackground(p, "run", "in.ipynb")
		pids := pidsIn(p, "pids")
		_ = run.Process.Signal(signal)
		run.finish()
		awaitGone(t, pids...)
	}
}
