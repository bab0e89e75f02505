package kernel_test

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/human"
	"omicos/internal/testenv"
	"omicos/kernel"
)

func TestTheLastExpressionIsShown(t *testing.T) {
	each(t, false, func(s *session) {
		o := s.run("1\n'two'")
		s.equal(o.labelled(), "[execute_result]'two'\n")
		s.equal(fmt.Sprint(o.outputs[0].Count), "1")
		s.prints("None", "")
		s.prints("3; # hidden", "")
	}, withIPython, barePython, ipykernel)
}

func TestRichForms(t *testing.T) {
	each(t, false, func(s *session) {
		data := s.run(s.in(`class Table:
    def _repr_html_(self): return "<table>é</table>"
    def _repr_json_(self): return {"cutoff": float("nan")}
Table()`, "data.frame(gene = 'é')")).outputs[0].Data
		html, _ := data.Text("text/html")
		testenv.Contains(s, html, "<table", "é")
		if s.language == kernel.Python {
			s.equal(string(data["application/json"]), `{"cutoff": "NaN"}`)
		}
	})
}

func TestDisplaysAreUpdatedAndCleared(t *testing.T) {
	each(t, false, func(s *session) {
		s.equal(s.run("handle = display('a', display_id=True)\nprint('between')\nhandle.update('b')").labelled(), "[display_data]'b'\n[stdout]between\n")
		s.prints("from IPython.display import clear_output\nprint(1)\nclear_output()\nprint(2)\nclear_output(wait=True)", "2\n")
	}, withIPython, ipykernel)

	r := start(t, baseR, false)
	r.prints("cat('a\\n'); IRdisplay::clear_output(); IRdisplay::display_text('b')", "b\n")
}

func figureSize(s *session, output kernel.Output) string {
	data, _ := output.Data.Bytes("image/png")
	image, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		s.Fatal(err)
	}
	return image.Bounds().Size().String()
}

func TestFiguresBelongToTheirCell(t *testing.T) {
	each(t, false, func(s *session) {
		o := s.run(s.in(
			"import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show()\nplt.hist([1, 2]);",
			"plot(1:3); lines(1:3)\nlibrary(ggplot2)\nggplot(iris, aes(Sepal.Length)) + geom_density()",
		))
		s.equal(o.labelled(), "[figure][figure]")
		figureSize(s, o.outputs[1])
		s.prints(s.in("pass", "invisible()"), "")

		failed := s.try(s.in("plt.plot([1]); 1 / 0", "plot(1); stop('no')"))
		testenv.Contains(s, failed.labelled(), "[figure]", "[error]")
		s.prints(s.in("pass", "invisible()"), "")
	}, withIPython, plotsPython, baseR, ipykernel, irkernel)
}

func TestChildProcessesPlotWithoutADisplay(t *testing.T) {
	s := start(t, withIPython, false, "MPLBACKEND=TkAgg")
	s.prints("!python -c 'import matplotlib; print(matplotlib.get_backend())'", "Agg\r\n")
}

func TestRPlotsWithXlibAndNoDisplay(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "profile.R")
	_ = os.WriteFile(profile, []byte("options(bitmapType = 'Xlib'); from_profile <- 7; cat('hello from the profile')"), 0o644)
	s := start(t, baseR, false, "R_PROFILE_USER="+profile)
	s.prints("x <- 2; cat(x, from_profile)", "2 7")
	s.equal(s.run("hist(islands)").labelled(), "[figure]")
}

func TestRPlotSizesAndDevices(t *testing.T) {
	s := start(t, baseR, false)
	o := s.run("par(mfrow = c(1, 2)); options(repr.plot.width = 4, repr.plot.height = 2); plot(1); plot(2)\noptions(repr.plot.width = 7); plot(3)")
	s.equal(figureSize(s, o.outputs[0])+figureSize(s, o.outputs[1]), "(480,240)(840,240)")
	s.equal(s.run("options(repr.plot.height = 7); png('own.png'); plot(1); invisible(dev.off())").labelled(), "")
	s.equal(s.run("plot(1); invisible(dev.off()); for (i in 1:3) plot(i)").labelled(), strings.Repeat("[figure]", 4))
	s.equal(s.run("plot(1); dev.new(); plot(2); graphics.off()").labelled(), "[figure][figure]")
}

func TestRShowsNoEmptyPageAndTellsOfADeviceLeftOpen(t *testing.T) {
	s := start(t, baseR, false)
	s.prints("library(ggplot2); p <- ggplot(iris, aes(Sepal.Length)) + geom_density(); g <- ggplotGrob(p)", "")
	s.equal(s.run("g <- ggplotGrob(p); p").labelled(), "[figure]")
	s.equal(s.run("grid::grid.rect(gp = grid::gpar(fill = 'red', col = 'red'))").labelled(), "[figure]")
	// Another size has the page drawn again from its recording, which must be whole.
	const resized = "f <- function(end) { plot(1); options(repr.plot.width = 4); plot(1:9, main = 'x'); end() }; options(repr.plot.width = 7); "
	whole := s.run(resized + "f(invisible)").outputs[1].Data["image/png"]
	s.equal(string(s.try(resized + "f(stop)").outputs[1].Data["image/png"]), string(whole))
	s.equal(figureSize(s, s.run(resized + "invisible(f(dev.off))").outputs[1]), "(840,840)")
	testenv.Contains(s, s.try("png('own.png'); plot(1); stop('no')").labelled(), "Plots go to the png device")
}

func TestRPrintsValuesIntoASink(t *testing.T) {
	s := start(t, baseR, false)
	s.prints("print.mine <- function(x, ...) cat('mine\\n'); sink('kept.txt'); 1:2; structure(1, class = 'mine'); sink()", "")
	s.prints("writeLines(readLines('kept.txt'))", "[1] 1 2\nmine\n")
}

func TestRWithoutAnyPackage(t *testing.T) {
	s := start(t, baseR, false)
	s.run("assign('.lib.loc', .Library, envir = environment(.libPaths))")
	s.equal(s.run("c(a = 1)\nplot(1)").labelled(), "[display_data]a \n1 \n[figure]")
	s.prints("cat('repr' %in% loadedNamespaces())", "FALSE")
}

func TestRConditions(t *testing.T) {
	s := start(t, baseR, false)
	s.equal(s.run("cat('a\\n'); message('b'); cat('c\\n'); f <- function() warning('d'); f()").labelled(),
		"[stdout]a\n[stderr]b\n\n[stdout]c\n[stderr]Warning message in f():\n“d”\n")
	s.prints("suppressWarnings(f()) -> x; cat(capture.output(message('m'), type = 'message'))", "m")
	s.equal(s.try("options(warn = 2); f()").Status, kernel.Failed)
	s.equal(s.try("g <- function() g(); g()").Status, kernel.Failed)
}

func TestRSurvivesWhatScriptsDo(t *testing.T) {
	s := start(t, baseR, false)
	s.run("rm(list = ls(all.names = TRUE)); closeAllConnections(); paste0 <- c <- list <- function(...) stop('shadowed')")
	s.prints("print.mine <- function(x, ...) cat('mine'); structure(1, class = 'mine')", "mine\n")
	s.prints("cat(unlist(parallel::mclapply(1:2, function(i) i * 2, mc.cores = 2)))", "2 4")
	s.equal(s.try("quit()").Status, kernel.Exited)
	s.equal(s.try("q(status = 3)").Status, kernel.Failed)
	s.prints("cat(compiler::enableJIT(-1))", "3")
}

func TestTracebacksShowTheCellsLines(t *testing.T) {
	each(t, false, func(s *session) {
		s.run(s.in("def ratio(n):\n    return n / 0", "ratio <- function(n) {\n  stop('division by zero')\n}"))
		o := s.try(s.in("x = 1\nratio(x + 1)", "x <- 1\nratio(x + 1)"))
		s.equal(o.Status, kernel.Failed)
		traceback := human.Text(o.text())
		testenv.Contains(s, traceback, "ratio(x + 1)", s.in("return n / 0", `stop("division by zero")  (<cell 1>, line 2)`))
		testenv.Contains(s, o.Summary(), "division by zero")
		if strings.Contains(traceback, "_omicos") || strings.Contains(traceback, "withCallingHandlers") {
			s.Errorf("the driver shows in:\n%s", traceback)
		}

		o = s.try("x = (1 +\n+ ]")
		s.equal(o.Status, kernel.Failed)
		testenv.Contains(s, human.Text(o.text()), "+ ]")
	})
}

func TestAFailedReprFailsItsCell(t *testing.T) {
	each(t, false, func(s *session) {
		s.equal(s.try("class Bad:\n    def __repr__(self): raise ValueError('no')\nBad()").Summary(), "ValueError: no")
	}, withIPython, barePython, ipykernel)
}

func TestExit(t *testing.T) {
	each(t, false, func(s *session) {
		s.equal(s.try("import sys; sys.exit()").Status, kernel.Exited)
		if !s.jupyter { // there it ends the kernel
			s.equal(s.try("exit()").Status, kernel.Exited)
		}
		s.equal(s.try("sys.exit(3)").Summary(), "SystemExit: 3")
		s.prints("print('alive')", "alive\n")
	}, withIPython, barePython, ipykernel)
}

func TestTopLevelAwait(t *testing.T) {
	each(t, false, func(s *session) {
		s.prints("import asyncio\nqueue = asyncio.Queue()\nawait queue.put(4)", "")
		s.prints("await queue.get()", "4\n")
	}, withIPython, barePython, ipykernel)
}

func TestMagics(t *testing.T) {
	s := start(t, withIPython, false)
	s.prints("%pwd\r\n", "'"+s.dir+"'\n")
	s.prints("name = 'x y'\n!echo {name} $name; exit 3\nprint(_exit_code)", "x y x y\r\n3\n")
	s.prints("%%capture held\n!echo quiet", "")
	s.prints("lines = !echo one\nprint(held.stdout.strip(), lines)", "quiet ['one']\n")
	s.prints("%%bash\necho $((6 * 7))", "42\n")
	unknown := s.try("%no_such_magic")
	s.equal(unknown.Status, kernel.Failed)
	testenv.Contains(t, unknown.labelled(), "[error]UsageError")

	testenv.Contains(t, start(t, barePython, false).try("%pwd").text(), "need IPython")
}

func TestLibrariesTakeItForJupyter(t *testing.T) {
	s := start(t, withIPython, false)
	s.prints("import pandas, rich.console\nprint(pandas.get_option('display.max_columns'), rich.console.Console().is_jupyter)", "20 True\n")
}

func TestTheIPythonProfileAppliesAndIsNeverCreated(t *testing.T) {
	home := filepath.Join(t.TempDir(), "ipython")
	start(t, withIPython, false, "IPYTHONDIR="+home).run("1")
	if _, err := os.Stat(home); err == nil {
		t.Error("a profile was created")
	}
	startup := filepath.Join(home, "profile_default", "startup")
	_ = os.MkdirAll(startup, 0o755)
	_ = os.WriteFile(filepath.Join(startup, "00.py"), []byte("first = 1"), 0o644)
	_ = os.WriteFile(filepath.Join(startup, "..", "ipython_config.py"), []byte("c.InteractiveShellApp.exec_lines = ['second = first + 1']"), 0o644)
	start(t, withIPython, false, "IPYTHONDIR="+home).prints("second", "2\n")
}

func TestLocalModulesDoNotShadowTheStandardLibrary(t *testing.T) {
	each(t, false, func(s *session) {
		_ = os.WriteFile(filepath.Join(s.dir, "helpers.py"), []byte("answer = 42"), 0o644)
		_ = os.WriteFile(filepath.Join(s.dir, "statistics.py"), []byte("raise SystemError"), 0o644)
		s.prints("import helpers, statistics; helpers.answer", "42\n")
	}, withIPython, barePython)
}

func TestPoolsRunFunctionsFromCellsOrFailClearly(t *testing.T) {
	each(t, false, func(s *session) {
		s.run("import multiprocessing\noffset = 1\ndef double(x):\n    print('worker')\n    return 2 * x + offset")
		for _, method := range []string{"fork", "spawn", "forkserver", "fork"} {
			o := s.try("with multiprocessing.get_context('" + method + "').Pool(2) as pool:\n    print(pool.map(double, [1, 2]))")
			if method == "fork" || s.environment == testenv.Full {
				testenv.Contains(s, o.text(), "worker", "[3, 5]")
			} else {
				testenv.Contains(s, o.Summary(), "PicklingError", "defined in a cell")
			}
		}
	}, withIPython, barePython)
}

func TestAStrayForkDoesNotBecomeAKernel(t *testing.T) {
	each(t, false, func(s *session) {
		s.run("import os, warnings; warnings.simplefilter('ignore'); kernel = os.getpid()\nif child := os.fork(): os.waitpid(child, 0)")
		s.prints("os.getpid() == kernel", "True\n")
	}, withIPython, barePython)
}
