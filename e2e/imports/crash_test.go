package imports

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"omicos/data/imports"
	"omicos/internal/testenv"
)

func (s study) killHost() {
	var status struct{ Process struct{ PID int } }
	if s.JSON(&status, "status", "--json"); status.Process.PID == 0 {
		return
	}
	_ = syscall.Kill(status.Process.PID, syscall.SIGKILL)
	testenv.Eventually(s.T, "the host's death", func() bool { return !testenv.Alive(status.Process.PID) })
}

func TestSIGKILLAtAnyMoment(t *testing.T) {
	s, web := newStudy(t), serve(t, honest())
	s.Write("../source.bin", string(payload()))
	start := func(round int, flags ...string) (names []string) {
		for verb, source := range map[string]string{"import": "../source.bin", "fetch": web.URL + "/x"} {
			names = append(names, fmt.Sprintf("%s-%d", verb, round))
			s.Must(append([]string{"data", verb, source, "data", "--name", names[len(names)-1]}, flags...)...)
		}
		return names
	}
	began := time.Now()
	names := start(0)
	span, random, paused := time.Since(began)/2, rand.New(rand.NewPCG(1, 2)), 0
	for round := range 16 {
		names = append(names, start(round+1, "--background")...)
		time.Sleep(time.Duration(random.Float64() * random.Float64() * float64(span)))
		s.killHost()
		for _, name := range names[len(names)-2:] {
			if s.Exists("data/" + name) {
				s.hasPayload(name)
			}
		}
		var all []imports.Receipt
		testenv.Eventually(t, "the next host to settle", func() bool {
			all = s.receipts()
			return !slices.ContainsFunc(all, func(r imports.Receipt) bool { return r.State.Moving() })
		})
		for _, r := range all {
			if (r.State == imports.Completed) != s.Exists(r.Target) || r.State != imports.Completed && r.State != imports.Paused {
				t.Fatalf("round %d left %+v", round, r)
			} else if r.State == imports.Paused {
				paused++
			}
		}
		s.Must("data", "resume", "--all")
	}
	t.Logf("%d of 32 imports were cut off", paused)
	s.holds(names...)
	for _, name := range names {
		s.hasPayload(name)
	}
}

func TestSmallFilesThatShareCommitsKeepTheirOwnFates(t *testing.T) {
	s := newStudy(t)
	var names, sums []string
	arguments := []string{"data", "import", "--background", "--sums", "../sums.txt"}
	for i := range 100 {
		name := fmt.Sprint("f", i)
		s.Write("../raw/"+name, name)
		names, sums, arguments = append(names, name), append(sums, sumOf([]byte(name))+"  "+name), append(arguments, "../raw/"+name)
	}
	s.Write("../sums.txt", strings.Join(sums, "\n"))
	s.Write("../raw/f50", "damaged")
	s.Must(append(arguments, "data")...)
	testenv.Eventually(t, "the first file", func() bool { return s.Exists("data/f0") })
	s.killHost()
	settled := func() bool {
		return !slices.ContainsFunc(s.receipts(), func(r imports.Receipt) bool { return r.State.Moving() || r.CleanupPending })
	}
	testenv.Eventually(t, "the next host to settle", settled)
	s.Run("data", "resume", "--all") // which fails if the damaged file is still to come
	testenv.Eventually(t, "the rest", settled)
	for _, r := range s.receipts() {
		if r.Name == "f50" && r.State == imports.Failed {
			continue
		} else if r.State != imports.Completed || s.Read(r.Target) != r.Name || r.SHA256 != sumOf([]byte(r.Name)) {
			t.Errorf("%+v", r)
		}
	}
	s.holds(slices.Delete(names, 50, 51)...)
}

func TestANewHostSendsNoRequest(t *testing.T) {
	s, web := newStudy(t), serve(t, partly(`"v1"`, 5*mib, true))
	s.Write("list", web.URL+"/a\n"+web.URL+"/b\n"+web.URL+"/c\n")
	s.Must("data", "fetch", "list", "data", "--background")
	testenv.Eventually(t, "two chunks", func() bool { all := s.receipts(); return all[0].Received+all[1].Received == 8*mib })
	s.killHost()
	web.become(honest())
	if out := s.Must("data", "imports"); strings.Count(out, " paused ") != 3 || len(web.seen()) != 2 {
		t.Fatalf("%d requests, and\n%s", len(web.seen()), out)
	}
	s.Must("data", "fetch", "list", "data")
	s.holds("a", "b", "c")
	s.hasPayload("a")
}

// The second disk is the project's too, so that the ledger runs out of room as well.
func TestAFullDisk(t *testing.T) {
	s := newStudy(t)
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		testenv.Missing(t, "a mount namespace")
	}
	s.Write("../source.bin", string(payload()))
	s.Write("../small/mount point", "")
	script := `
		mount -t tmpfs -o size=6m none data && mount -t tmpfs -o size=7m none ../small || exit
		for folder in "$PWD" "$PWD/../small"; do
			cd "$folder" && mkdir -p data && echo mine > data/precious.txt
			omicos data import ../source.bin data
			omicos data fetch "$1/x.bin" data
			omicos data import - data --name piped.bin < ../source.bin
			echo "holds" $(ls data) $(cat data/precious.txt)
			mount -o remount,size=40m "$(stat -c %m data)"
			omicos data import - data --name piped.bin < ../source.bin && cmp data/piped.bin ../source.bin && omicos check && echo mended
			omicos stop --force
		done`
	result := testenv.Finish(s.Command("unshare", "-rm", "sh", "-c", script, "sh", serve(t, honest()).URL))
	if strings.Count(result.Stdout, "holds precious.txt mine\n") != 2 || strings.Count(result.Stdout, "mended") != 2 ||
		strings.Count(result.Stderr, "too full") != 4 || strings.Count(result.Stderr, "quota is full") != 2 {
		t.Fatal(result)
	}
}
