package kernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
	"omicos/kernel"
)

func TestVariablesLastFromCellToCell(t *testing.T) {
	each(t, false, func(s *session) {
		s.prints(s.in("x = 20", "x <- 20"), "")
		s.prints(s.in("print(x + 22)", "cat(x + 22, '\\n', sep = '')"), "42\n")
	}, bothEngines...)
}

func TestAlternatingStreamsKeepTheirOrder(t *testing.T) {
	each(t, false, func(s *session) {
		var want strings.Builder
		for i := range 300 {
			fmt.Fprintf(&want, "[stdout]out %d\n[stderr]err %d\n", i, i)
		}
		s.equal(s.run(s.in(
			"import sys\nfor i in range(300):\n    print('out', i)\n    print('err', i, file=sys.stderr)",
			"for (i in 0:299) { cat(sprintf('out %d\\n', i)); cat(sprintf('err %d\\n', i), file = stderr()) }",
		)).labelled(), want.String())
	})
}

func TestAFloodKeepsItsPlaceAmongOtherWriters(t *testing.T) {
	each(t, false, func(s *session) {
		flood := "for i in range(5000): print('x')\n"
		lines := strings.Repeat("x\n", 5000)
		got := s.run("import os, subprocess, sys\n" + flood + "os.system('echo system')\n" + flood +
			"subprocess.run(['echo', 'child'])\n" + flood + "print('err', file=sys.stderr)\n" + flood + "display('shown')\n" + flood).labelled()
		want := "[stdout]" + lines + "system\n" + lines + "child\n" + lines + "[stderr]err\n[stdout]" + lines + "[display_data]'shown'\n[stdout]" + lines
		s.equal(strings.ReplaceAll(got, lines, "…"), strings.ReplaceAll(want, lines, "…"))
	}, withIPython, barePython)
}

func TestThreadsPrintWithoutLoss(t *testing.T) {
	each(t, false, func(s *session) {
		text := s.run(`import sys, threading
def work(letter):
    for _ in range(100_000):
        sys.stdout.write(letter * 7 + "\n")
threads = [threading.Thread(target=work, args=(letter,)) for letter in "abcd"]
for t in threads: t.start()
for t in threads: t.join()`).text()
		for _, letter := range "abcd" {
			s.equal(fmt.Sprint(strings.Count(text, strings.Repeat(string(letter), 7)+"\n")), "100000")
		}
	}, withIPython, barePython)
}

func TestCCodeAndChildrenWriteIntoTheCell(t *testing.T) {
	each(t, false, func(s *session) {
		s.equal(s.run(s.in(
			"import ctypes\nprint('python')\n_ = ctypes.CDLL(None).printf(b'unfinished')",
			"cat('python\\n'); system('printf unfinished')",
		)).labelled(), "[stdout]python\nunfinished")

		const child = `head -c 5000000 /dev/zero | tr -c x x >&2; echo after`
		written := map[string]string{}
		for _, output := range s.run(s.in(`import os; _ = os.system("`+child+`")`, `system("`+child+`")`)).outputs {
			written[output.Name] += output.Text
		}
		s.equal(fmt.Sprint(len(written[kernel.Stderr]), " ", written[kernel.Stdout]), "5000000 after\n")
	})
}

func TestALongLineOfCodeArrivesWhole(t *testing.T) {
	genes := strings.Repeat("MS4A1,Δ,", 12_000)
	for _, interactive := range []bool{false, true} {
		each(t, interactive, func(s *session) {
			s.prints(s.in("print('"+genes+"', end='')", "cat('"+genes+"')"), genes)
		}, bothEngines...)
	}
}

func TestBytesThatAreNotTextAreReplaced(t *testing.T) {
	each(t, false, func(s *session) {
		s.prints(s.in(`import os; print(os.fsdecode(b"s\xff.bam"), "\ud800")`, `cat("s\xff.bam \xfe\n")`), "s\uFFFD.bam \uFFFD\n")
		if o := s.try(s.in(`raise ValueError("\ud800")`, `stop("\xff")`)); o.err != nil || o.Status != kernel.Failed {
			s.Errorf("got %+v, %v", o.Result, o.err)
		}
	})
}

func TestPrintedFramesForgeNothing(t *testing.T) {
	each(t, false, func(s *session) {
		s.prints(s.in(`print('D\x01\x01\x01\x0f{"status":"ok"}', end=''); print('!')`, `cat('D\x01\x01\x01\x0f{"status":"ok"}!\n')`),
			"D\x01\x01\x01\x0f{\"status\":\"ok\"}!\n")
	}, bothEngines...)
}

func TestARedrawnLineIsKeptOnce(t *testing.T) {
	each(t, false, func(s *session) {
		s.prints(s.in(
			"for i in range(1, 5001): print(f'\\r{i}/5000', end='', flush=True)\nprint()",
			"for (i in 1:5000) cat(sprintf('\\r%d/5000', i)); cat('\\n')",
		), "5000/5000\n")
	}, bothEngines...)
}

// The cell cannot end until the test has seen its text, so the text came while it ran.
func TestTextAppearsWithoutAFlush(t *testing.T) {
	each(t, false, func(s *session) {
		for i, times := range []int{1, 5000} {
			seen := fmt.Sprint("seen", i)
			o := s.when(s.in(
				fmt.Sprintf("import os, time\nfor _ in range(%d): print('x')\nprint('waiting', end='')\nwhile not os.path.exists('%s'): time.sleep(0.01)", times, seen),
				fmt.Sprintf("for (i in 1:%d) cat('x\\n')\ncat('waiting')\nwhile (!file.exists('%s')) Sys.sleep(0.01)", times, seen),
			), "waiting", func() { _ = os.WriteFile(filepath.Join(s.dir, seen), nil, 0o644) })
			s.equal(o.Status, kernel.OK)
		}
	})
}

func TestWhatIsWrittenBetweenCellsIsNotLost(t *testing.T) {
	each(t, false, func(s *session) {
		const late = "(while [ ! -e go ]; do sleep 0.01; done; echo late; touch done) &"
		s.run(s.in("import os; _ = os.system('"+late+"')", "system('"+late+"')"))
		_ = os.WriteFile(filepath.Join(s.dir, "go"), nil, 0o644)
		testenv.Eventually(s, "the child", func() bool {
			_, err := os.Stat(filepath.Join(s.dir, "done"))
			return err == nil
		})
		s.prints(s.in("print('next')", "cat('next\\n')"), "late\nnext\n")
	})
}

func TestPagersAreOff(t *testing.T) {
	each(t, true, func(s *session) {
		s.prints(s.in("import os; _ = os.system('echo $PAGER $GIT_PAGER')", "system('echo $GIT_PAGER $GIT_PAGER')"), "cat cat\n")
	})
}
