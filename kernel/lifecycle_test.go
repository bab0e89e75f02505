package kernel_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"omicos/internal/testenv"
	"omicos/kernel"
)

func TestInputIsEmptyWhenNobodyCanAnswer(t *testing.T) {
	for _, interactive := range []bool{false, true} {
		each(t, interactive, func(s *session) {
			s.prints(s.in("import os; _ = os.system('read x; cat; echo over')", "system('read x; cat; echo over')"), "over\n")
			if s.language == kernel.R {
				s.prints("ans <- readline()\ny <- 5\ncat(nchar(ans), y)", "\n0 5")
				return
			}
			s.equal(s.try("input()").Name+s.try("import getpass; getpass.getpass()").Name, "EOFErrorEOFError")
			s.prints("import sys; sys.stdin.read()", "''\n")
			if s.environment == testenv.Full {
				s.prints("!read x\n!cat", "")
			}
		})
	}
}

func (s *session) answering(code, line string) (outcome, kernel.Output) {
	var request kernel.Output
	return s.watch(code, true, func(output kernel.Output, _ string) {
		if output.Type == kernel.InputRequest {
			request = output
			go s.Answer(line)
		}
	}), request
}

func TestInputIsAnswered(t *testing.T) {
	each(t, true, func(s *session) {
		o, request := s.answering(s.in("name = input('Who? ')\nprint('hi', name)", "name <- readline('Who? ')\ncat('hi', name, fill = TRUE)"), "Ada")
		s.equal(request.Text+o.text(), "Who? Who? Ada\nhi Ada\n")

		genes := strings.Repeat("CD79A,", 5000)
		o, _ = s.answering(s.in("genes = input()", "genes <- readline()"), genes)
		s.equal(o.text(), genes+"\n")
		s.prints(s.in("print(len(genes), end='')", "cat(nchar(genes))"), "30000")
		if s.jupyter {
			return // child processes have no terminal
		}

		const shell = "printf ready; read x; echo got $x; cat"
		o = s.when(s.in("import os; _ = os.system('"+shell+"')", "system('"+shell+"')"), "ready", func() {
			s.Answer("it")
			time.Sleep(100 * time.Millisecond)
			s.EndInput()
		})
		testenv.Contains(s, o.text(), "got it\n")
	}, bothEngines...)
}

func TestAPasswordIsNotEchoed(t *testing.T) {
	each(t, true, func(s *session) {
		o, request := s.answering("import getpass; print(len(getpass.getpass('Password: ')))", "hunter2")
		if !request.Password || o.text() != "Password: \n7\n" {
			s.Errorf("got %+v and %q", request, o.text())
		}
		o, _ = s.answering("_ = input()", "shown")
		s.equal(o.text(), "shown\n")
	}, withIPython, ipykernel)
}

func TestInterruptKeepsTheVariables(t *testing.T) {
	each(t, true, func(s *session) {
		s.run(s.in("import subprocess, time; x = 7", "x <- 7"))
		for _, blocked := range []string{
			s.in("time.sleep(600)", "Sys.sleep(600)"),
			s.in("while True: pass", "while (TRUE) NULL"),
			s.in("while True: print('flood')", "while (TRUE) message('flood')"),
			s.in("input()", "readline()"),
			s.in("subprocess.run(['sleep', '600'])", "for (i in 1:2) Sys.sleep(600)"),
		} {
			o := s.when(s.in("print('now', flush=True)\n", "cat('now')\n")+blocked, "now", func() {
				time.Sleep(100 * time.Millisecond)
				s.Interrupt()
			})
			if o.Status != kernel.Interrupted || o.outputs[len(o.outputs)-1].Type != kernel.Error {
				s.Errorf("%s: got %+v, %v", blocked, o.Result, o.err)
			}
			s.Interrupt() // between cells it does nothing
			s.prints(s.in("print(x, end='')", "cat(x)"), "7")
		}
	}, bothEngines...)
}

func TestAnInterruptBeforeTheCodeBeginsIsNotLost(t *testing.T) {
	each(t, false, func(s *session) {
		for range map[bool]int{false: 20, true: 2}[s.jupyter] {
			result, err := s.Execute(kernel.Request{Code: s.in("import time; time.sleep(600)", "Sys.sleep(600)"), Count: 1, Sent: s.Interrupt}, func(kernel.Output) {})
			if err != nil || result.Status != kernel.Interrupted {
				s.Fatalf("got %+v, %v", result, err)
			}
			s.prints(s.in("print('ok', end='')", "cat('ok')"), "ok")
		}
	}, bothEngines...)
}

func TestADeathIsExplainedAndKeepsTheLastWords(t *testing.T) {
	for says, code := range map[string][2]string{
		"killed by SIGKILL":                {"import os\nfor i in range(5000): print(i)\nprint('last'); os.kill(os.getpid(), 9)", "cat('last'); tools::pskill(Sys.getpid(), 9L)"},
		"killed by SIGSEGV (compiled code": {"import ctypes; print('last'); ctypes.string_at(0)", "cat('last'); tools::pskill(Sys.getpid(), 11L); Sys.sleep(60)"},
		"exited by itself with status 3":   {"import os; print('last'); os._exit(3)", "cat('last'); .Internal(quit('no', 3L, FALSE))"},
	} {
		each(t, false, func(s *session) {
			o := s.try(s.in(code[0], code[1]))
			death, died := errors.AsType[*kernel.Death](o.err)
			if !died {
				s.Fatalf("got %+v, %v", o.Result, o.err)
			}
			testenv.Contains(s, death.Error(), says)
			if !s.jupyter { // such a kernel holds text back
				testenv.Contains(s, o.text(), "last")
			}
			if s.try("1").err == nil {
				s.Error("a dead kernel ran code")
			}
		}, bothEngines...)
	}
}

func gone(pid int) func() bool {
	return func() bool { return !testenv.Alive(pid) }
}

func TestNoProcessOutlivesItsKernel(t *testing.T) {
	for name, end := range map[string]func(*session){
		"closed": func(s *session) { s.Close() },
		"killed": func(s *session) { s.Kill() },
		"died":   func(s *session) { _ = syscall.Kill(s.Info().PID, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, false, func(s *session) {
				const escape = `setsid nohup sleep 600 >/dev/null 2>&1 & echo $!`
				pid, err := strconv.Atoi(strings.TrimSpace(s.run(s.in(
					"import os; print(os.popen('"+escape+"').read())", "cat(system('"+escape+"', intern = TRUE))")).text()))
				if err != nil || gone(pid)() {
					s.Fatalf("no child was started: %v", err)
				}
				end(s)
				<-s.Ended()
				if !gone(pid)() || !gone(s.Info().PID)() {
					s.Error("a process is left")
				}
			}, bothEngines...)
		})
	}
}

func TestCloseLetsFilesFlushAndForcesABusyKernel(t *testing.T) {
	each(t, false, func(s *session) {
		s.run(s.in("open_file = open('result', 'w'); _ = open_file.write('kept')", "open_file <- file('result', 'w'); cat('kept', file = open_file)"))
		s.Close()
		written, _ := os.ReadFile(filepath.Join(s.dir, "result"))
		s.equal(string(written), "kept")
	}, bothEngines...)
	s := start(t, barePython, false)
	o := s.when("import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print('now'); time.sleep(600)", "now", s.Close)
	if death, died := errors.AsType[*kernel.Death](o.err); !died || !death.Asked || death.Exit.Signal != "SIGKILL" {
		t.Errorf("got %+v", o.err)
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	for script, says := range map[string]string{
		"echo 'libpython3.9.so: cannot open shared object file' >&2; exit 127": "libpython3.9.so",
		"sleep 600": "raise start_timeout",
	} {
		_, err := kernel.Start(context.Background(), kernel.Spec{
			Language: kernel.Python, Command: []string{"/bin/sh", "-c", script}, Dir: t.TempDir(),
			StartTimeout: map[bool]time.Duration{true: 200 * time.Millisecond}[script == "sleep 600"],
		})
		if err == nil {
			t.Fatal("it started")
		}
		testenv.Contains(t, err.Error(), says)
	}
}
