package pipeline_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"omicos/internal/testenv"
)

func TestOnlyWhatAChangeReachesRunsAgain(t *testing.T) {
	s := newStudy(t)
	s.Write("counts.csv", "1 2")
	s.Write("secret.txt", "x")
	s.Write("helper.py", "FACTOR = 1")
	s.Write("p.toml", "inputs = ['counts.csv']\n[parameters]\nk = 1\nunused = 0\n"+
		python("load", "total = sum(map(int, open('counts.csv').read().split()))")+
		python("save", "open('out/total', 'w').write(str(total))", "outputs = ['out/total']")+
		shell("copy", "cat out/total secret.txt > out/copy", "outputs = ['out/copy']")+
		python("scale", "import helper; open('out/k', 'w').write(str(pipeline_parameters['k'] * helper.FACTOR))", "outputs = ['out/k']"))
	s.runs("load save copy scale")

	s.edit("p.toml", "str(total)", "str(total + 0)")
	testenv.Contains(t, s.Must("pipeline", "run", "p.toml", "--dry-run"), "save was edited", "if save changes out/total", "be reused")
	equal(t, s.ran(), "")
	s.runs("load save") // save needs the variables of load; what it writes is the same

	s.Write("counts.csv", "1 2")
	_ = os.Chtimes(s.Path("out/total"), time.Now(), time.Now())
	s.edit("p.toml", "unused = 0", "unused = 1")
	s.runs("")
	s.Write("counts.csv", "2 2")
	s.runs("load save copy")
	s.Write("secret.txt", "y")
	s.runs("copy")
	equal(t, s.Read("out/copy"), "4y")
	s.Write("helper.py", "FACTOR = 10")
	s.runs("scale")
	s.runs("scale", "-p", "k", "3")
	equal(t, s.Read("out/k"), "30")
	s.Write("out/copy", "no")
	_ = os.Remove(s.Path("out/k"))
	s.runs("copy scale")
	s.Must("pipeline", "run", "p.toml", "--force")
	equal(t, s.ran(), "load save copy scale")
}

func TestWhatAStepDependsOnWithoutSayingSo(t *testing.T) {
	s := newStudy(t)
	s.Write("plates/a", "")
	s.Write("lib/tool.py", "import __main__\ndef k(): return __main__.pipeline_parameters['k']")
	s.Write("site/pkg-1.0.dist-info/METADATA", "")
	s.Write("seen-by-none", "1")
	s.Env = append(s.Env, "PYTHONPATH="+s.Path("site"), "GENOME=hg19")
	s.Write("p.toml", "inputs = ['seen-by-none']\n[parameters]\nk = 1\n"+shell("list", "ls plates")+shell("ask", "test -e flag || true")+
		shell("genome", "echo $GENOME")+python("import", "from lib import tool; tool.k()"))
	passed := []string{"--pass-env", "GENOME"}
	s.runs("list ask genome import", passed...)
	for _, change := range []struct {
		make func()
		runs string
	}{
		{func() { s.Write("plates/b", "") }, "list"},
		{func() { s.Write("flag", "") }, "ask"},
		{func() { s.Env = append(s.Env, "GENOME=hg38") }, "genome"},
		{func() { s.edit("p.toml", "k = 1", "k = 2") }, "import"},
		{func() { _ = os.Rename(s.Path("site/pkg-1.0.dist-info"), s.Path("site/pkg-2.0.dist-info")) }, "import"},
		{func() { s.Write("seen-by-none", "2") }, "list ask genome import"},
	} {
		change.make()
		s.runs(change.runs, passed...)
	}
}

func TestACheckpointSplitsASegment(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", python("fit", "x = 20; open('x.txt', 'w').write(str(x))",
		`checkpoint = { files = ["x.txt"], restore_code = "x = int(open('x.txt').read()); open('ran', 'a').write('restore ')" }`)+
		python("report", "open('report', 'w').write(str(x + 1))", "outputs = ['report']"))
	s.runs("fit report")
	s.edit("p.toml", "x + 1", "x + 2")
	s.runs("restore report")
	equal(t, s.Read("report"), "22")
	s.edit("p.toml", "x = 20", "x = 30")
	s.runs("fit report")
	equal(t, s.Read("report"), "32")
}

func TestAFanOutRunsOnlyTheSamplesThatNeedIt(t *testing.T) {
	s := newStudy(t)
	s.Write("s.csv", "\ufeffPlate 1\r\nSample;DOSE\r\n007;1\r\nB;2\r\nC;3\r\n")
	s.Write("p.toml", shell("each", `test "$dose" != 2; echo "$sample $dose" > "out/$sample"`, "each = 's.csv'", "outputs = ['out/{sample}']")+
		python("gather", "import glob; open('all', 'w').write(''.join(open(f).read() for f in sorted(glob.glob('out/*'))))"))
	s.Fails(1, []string{"failed for 1 of 3 samples; B:", "status 1"}, "pipeline", "run", "p.toml", "-j", "1")
	equal(t, s.ran(), "each007 eachB eachC")
	testenv.Contains(t, s.Must("pipeline", "show", "p.toml"), "2 of 3 samples done, 1 failed", "    B")
	s.edit("s.csv", "B;2", "B;4")
	s.runs("eachB gather")
	s.Write("s.csv", s.Read("s.csv")+"a b;5\r\n")
	s.runs("eacha b gather")
	equal(t, s.Read("all"), "007 1\nB 4\nC 3\na b 5\n")

	s.Write("s.csv", "sample,dose\n../up,1\n")
	s.Fails(1, []string{"may not climb"}, "pipeline", "run", "p.toml")
	s.Write("s.csv", "sample,dose\nA,1\nA,3\n")
	s.Fails(1, []string{"would both write out/A"}, "pipeline", "run", "p.toml")
}

func TestANumberInASheetNeverBecomesText(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", "[parameters]\ndose = 1.5\n"+python("a", "open('doses', 'a').write(repr(pipeline_parameters['dose']) + ' ')", "each = 's.csv'"))
	s.Write("s.csv", "sample,dose\nA,NaN\nB,2.5\n")
	s.runs("a a")
	equal(t, s.Read("doses"), "None 2.5 ")
	s.Write("s.csv", "sample,dose\nA,1\nB,Inf\n")
	s.Fails(1, []string{"line 3: dose must be a finite number"}, "pipeline", "run", "p.toml")
}

func TestSamplesThatShareASupervisorShareNothingElse(t *testing.T) {
	s := newStudy(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux finds a step's orphans")
	}
	s.Write("s.csv", "sample\nA\nB\nC\nD\n")
	for _, name := range []string{"inA", "inB", "inC", "inD", "crash"} {
		s.Write(name, "1")
	}
	s.Write("p.toml", shell("each", `test ! -e pid || test ! -e "/proc/$(cat pid)"
setsid sleep 600 & echo $! > pid
echo $PPID > "parent$sample"; cat "in$sample"
if test $sample = C && test -e crash; then kill -KILL $$; fi`, "each = 's.csv'"))
	s.Fails(1, []string{"failed for 1 of 4 samples; C:", "SIGKILL"}, "pipeline", "run", "p.toml", "-j", "1")
	equal(t, s.ran(), "eachA eachB eachC eachD")
	equal(t, s.Read("parentA"), s.Read("parentC"))
	var read []string
	for _, attempt := range s.show().Attempts {
		for _, path := range attempt.Read {
			if strings.HasPrefix(path, "in") {
				read = append(read, attempt.Sample+":"+path)
			}
		}
	}
	slices.Sort(read)
	equal(t, strings.Join(read, " "), "A:inA B:inB C:inC D:inD")
}

func TestASupervisorGathersNoDescriptorsOverManySamples(t *testing.T) {
	s := newStudy(t)
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	s.Write("in", "1")
	s.Write("s.csv", "sample\n"+strings.Repeat("A\n", 60))
	for _, top := range []string{"", "observe = false\n"} {
		s.Write("p.toml", top+shell("each", `cat in; test "$(ls /proc/$PPID/fd | wc -l)" -lt 40`, "each = 's.csv'"))
		s.Must("pipeline", "run", "p.toml", "-j", "1", "--force")
	}
}

func TestWithoutObservationDeclaredFilesDecide(t *testing.T) {
	s := newStudy(t)
	s.Write("in", "1")
	s.Write("p.toml", "observe = false\n"+shell("a", "cp in a", "inputs = ['in']", "outputs = ['a']")+shell("b", "cp a b", "outputs = ['b']"))
	s.runs("a b")
	s.Write("in", "2")
	s.runs("a b")
	s.edit("p.toml", "cp in a", "cat in > a")
	s.runs("a")
}

func TestWithoutObservationWhatTheCodeShowsCountsToo(t *testing.T) {
	s := newStudy(t)
	for _, name := range []string{"raw/A.fq", "raw/B.fq", "plates/a.csv", "secret.txt", "helper.py"} {
		s.Write(name, "1")
	}
	s.Write("s.csv", "sample\nA\nB\n")
	s.Write("p.toml", "observe = false\n"+shell("each", `mkdir -p out; cat "raw/$sample.fq" > /dev/null; touch "out/$sample"`, "each = 's.csv'", "outputs = ['out/{sample}']")+
		python("list", "import glob, helper; glob.glob('plates/*.csv'); glob.glob('out/*'); open('secret' + '.txt').read()")+
		shell("last", "touch out/last", "outputs = ['out/last']"))
	s.runs("eachA eachB list last")
	for _, change := range [][2]string{{"raw/B.fq", "eachB"}, {"plates/b.csv", "list"}, {"secret.txt", "list"}, {"helper.py", "list"}, {"unrelated", ""}} {
		s.Write(change[0], "22")
		s.runs(change[1])
	}
}

func TestAStepThatMayNeedASetuidProgramKeepsItsPrivileges(t *testing.T) {
	s := newStudy(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux observes a step")
	}
	s.Write("align.sh", "if false; then apptainer exec bwa; fi; grep NoNewPrivs /proc/self/status")
	s.Write("p.toml", shell("plain", "grep NoNewPrivs /proc/self/status > plain")+shell("contained", "bash align.sh > contained"))
	s.runs("plain contained")
	equal(t, s.Read("plain")+s.Read("contained"), "NoNewPrivs:\t1\nNoNewPrivs:\t0\n")
}

func TestSearchPathsCountByWhatTheyFind(t *testing.T) {
	s := newStudy(t)
	for _, name := range []string{"other/bin/tool", "newer/bin/sort", "other/lib/libother.so.1", "newest/lib/libother.so.1"} {
		s.Write(name, "#!/bin/sh\n")
		_ = os.Chmod(s.Path(name), 0o700)
	}
	s.Write("p.toml", shell("plain", "true")+python("sorts", "import os; os.system('so' + 'rt /dev/null')"))
	s.runs("plain sorts")
	s.PrependPath("other/bin")
	s.Env = append(s.Env, "LD_LIBRARY_PATH="+s.Path("other/lib"))
	s.runs("")
	s.PrependPath("newer/bin")
	testenv.Contains(t, s.Must("pipeline", "run", "p.toml", "--dry-run"), "PATH no longer finds the same sort")
	s.runs("sorts")
	s.Env = append(s.Env, "LD_LIBRARY_PATH="+s.Path("newest/lib"))
	s.runs("sorts") // it alone ran with the other copy of that library
}

func TestPeakMemoryIsThatOfAllAStepsProcesses(t *testing.T) {
	s := newStudy(t)
	const hold = `import time; x = b"x" * (100 << 20); open("held", "a").write("x")` + "\nwhile len(open(\"held\").read()) < 2: time.sleep(0.01)\ntime.sleep(2)"
	s.Write("hold.py", hold)
	s.Write("p.toml", shell("small", "sleep 0.2")+
		python("workers", "import subprocess, sys\n[p.wait() for p in [subprocess.Popen([sys.executable, 'hold.py']) for _ in 'ab']]"))
	s.Must("pipeline", "run", "p.toml")
	steps := s.show().Steps
	if small, both := steps[0].PeakBytes>>20, steps[1].PeakBytes>>20; runtime.GOOS == "linux" && (small > 25 || both < 200) {
		t.Fatalf("sleep took %d MB, and two workers of 100 MB took %d", small, both)
	}
}

func TestCommonHabitsAreNotPuzzling(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", python("a", "import sys; sys.exit(0)")+python("b", "sys.exit(False)"))
	clean := s.Run("pipeline", "run", "p.toml")
	equal(t, fmt.Sprint(clean.Code, strings.Contains(clean.Stdout+clean.Stderr, "SystemExit")), "0 false")
	s.Write("p.toml", python("a", "import sys; sys.exit('0')"))
	s.fails("Traceback", "SystemExit: 0")
	for step, advice := range map[string]string{
		shell("a", "touch {k}", "outputs = ['{k}']"):            "a parameter is ${k}, not {k}",
		shell("a", "mkdir -p index", "outputs = ['index']"):     "in place of a folder",
		shell("a", "echo 'effective uid is not 0' >&2; exit 1"): "observe = false",
	} {
		s.Write("p.toml", "[parameters]\nk = 3\n"+step)
		s.Fails(1, []string{advice}, "pipeline", "run", "p.toml")
	}
}

func TestAnOldOutputIsNeitherTrustedNorLost(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", shell("a", "test -e out || echo first > out", "outputs = ['out']"))
	s.runs("a")
	s.edit("p.toml", "first", "second")
	s.runs("a")
	s.edit("p.toml", "> out", "> elsewhere")
	s.Fails(1, []string{"the declared file out is missing"}, "pipeline", "run", "p.toml")
	equal(t, s.Read("out"), "second\n")
}

func TestAFileThatOnlyTheExitClosesIsPinnedWhole(t *testing.T) {
	s := newStudy(t)
	s.Write("p.toml", python("a", "f = open('a', 'w'); f.write('a')", "outputs = ['a']")+python("b", "g = open('b', 'w'); g.write('b')", "outputs = ['b']"))
	s.runs("a b")
	equal(t, s.show().Attempts[1].Files[0].Bytes, 1)
}

func TestAllKindsOfStepMix(t *testing.T) {
	s := newStudy(t)
	testenv.Program(t, "Rscript")
	s.Write("steps/de.R", "setwd('/')\nx <- pipeline_parameters$k * 2; plot(1:3); writeLines('scratch', tempfile())")
	s.Write("steps/first.py", "import neighbour\nif __name__ == '__main__': open('a', 'w').write(neighbour.TEXT + __file__[-8:])")
	s.Write("steps/neighbour.py", "TEXT = 'by '")
	s.WriteNotebook("nb/report.ipynb", "python3", "#tags: parameters\nk = 0", "print(k, open('b').read())")
	s.Write("p.toml", "[parameters]\nk = 1.5\n[[steps]]\nid = 'py'\nfile = 'steps/first.py'\noutputs = ['a']\n[[steps]]\nid = 'r'\nfile = 'steps/de.R'\n"+
		"[[steps]]\nid = 'r2'\nlanguage = 'R'\ncode = 'cat(x, readLines(\"a\", warn = FALSE), file = \"b\")'\noutputs = ['b']\n"+
		"[[steps]]\nid = 'nb'\nnotebook = 'nb/report.ipynb'\noutputs = ['out/report.ipynb']\n")
	testenv.Contains(t, s.Must("pipeline", "run", "p.toml"), "1.5 3 by first.py")
	equal(t, s.Notebook("out/report.ipynb").Cells[2].Text(), "1.5 3 by first.py\n")
	run := s.show()
	plotted, wrote := run.Attempts[1], run.Attempts[2]
	equal(t, fmt.Sprint(s.Exists(plotted.Artifacts[0].Path), plotted.PeakBytes > 1e6, wrote.Read, wrote.Wrote), "true true [a] [b]")
	testenv.Contains(t, s.Must("history", plotted.ExecutionID), "Figure", "plot(1:3)", "Environment  R")
	testenv.Contains(t, s.Must("pipeline", "log", "--step", "nb"), "1.5 3")
	s.runs("")
	s.edit("nb/report.ipynb", "print(k,", "print(k * 2,")
	testenv.Contains(t, s.Must("pipeline", "run", "p.toml"), "3.0 3 by")
	equal(t, len(s.show().Attempts), 1)
}

func TestANotebookGivesItsTypesToTheSamples(t *testing.T) {
	s := newStudy(t)
	s.Write("s.csv", "Sample,Dose\n1,2\n")
	s.Write("p.toml", "[[steps]]\nid = 'nb'\nnotebook = 'report.ipynb'\neach = 's.csv'")
	s.WriteNotebook("report.ipynb", "python3", "#tags: parameters\nsample = 'A'\ndose = 0", "print([sample, dose])")
	s.runs("")
	testenv.Contains(t, s.Must("pipeline", "log", "--sample", "1"), "['1', 2]")
	s.WriteNotebook("report.ipynb", "python3", "sample = 'A'")
	s.Fails(1, []string{"no cell tagged parameters"}, "pipeline", "run", "p.toml")
}

func TestWithoutObservationWhatAProgramFindsByItselfCounts(t *testing.T) {
	s := newStudy(t)
	changes := [][2]string{
		{"ref/genome.fa.bwt", "beside"}, {"ref/genome.dict", "beside"}, {"ref/hg38.1.bt2", "prefix"}, {"star/deep/SA", "folder"},
		{"bams/a.bam", "list"}, {"bams/a.bam.bai", "list"}, {"ref/other.fa", ""}, {"ref/genome.ipynb", ""},
	}
	for _, change := range append(changes, [2]string{"ref/genome.fa"}) {
		s.Write(change[0], "1")
	}
	s.Write("bams.txt", "bams/a.bam\n")
	s.Write("s.csv", "sample\nA\nB\n")
	s.Write("p.toml", "observe = false\n[parameters]\nindex = 'ref/hg38'\n"+shell("beside", "true ref/genome.fa")+
		python("prefix", "import subprocess; subprocess.run(['true', pipeline_parameters['index']])")+
		shell("folder", "true --genomeDir star")+shell("list", "true -b bams.txt")+
		shell("qc", `mkdir -p qc; touch "qc/$sample"`, "each = 's.csv'"))
	for _, sample := range []string{"A", "B"} {
		s.Write("qc/"+sample, "")
	}
	s.runs("beside prefix folder list qcA qcB")
	for _, change := range changes {
		s.Write(change[0], "22")
		s.runs(change[1])
	}
}

func TestAnOutputThatIsALinkNeverTouchesWhatItLeadsTo(t *testing.T) {
	s := newStudy(t)
	s.Write("raw/a.fq", "precious")
	s.Write("p.toml", "inputs = ['raw/a.fq']\n"+shell("a", "test -e raw/a.fq; ln -s ../raw/a.fq out/soft; ln raw/a.fq out/hard", "outputs = ['out/hard', 'out/soft']"))
	for range 2 {
		s.Must("pipeline", "run", "p.toml", "--force")
	}
	equal(t, s.ran(), "a a")
	s.edit("p.toml", "test -e raw/a.fq; ln -s ../raw/a.fq out/soft; ln raw/a.fq out/hard", "echo trimmed | tee out/soft > out/hard")
	s.runs("a")
	equal(t, s.Read("raw/a.fq")+" "+s.Read("out/soft"), "precious trimmed\n")

	equal(t, os.Symlink("raw", s.Path("alias")), nil)
	s.edit("p.toml", "'out/soft'", "'alias/a.fq'")
	s.Fails(1, []string{"same file as the input"}, "pipeline", "run", "p.toml")
}
