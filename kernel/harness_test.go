package kernel_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/testenv"
	"omicos/kernel"
	"omicos/kernel/observe"
	"omicos/kernel/supervisor"
)

// The test binary stands in for omicos as the supervisor.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == supervisor.Command {
		_ = supervisor.Main(os.Stdin, os.Stdout)
		return
	}
	if len(os.Args) > 1 && os.Args[1] == observe.Command {
		if observe.Main(os.Args[2:]) != nil {
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// flavour is one kind of kernel that the suite runs on.
type flavour struct {
	name        string
	language    kernel.Language
	environment string
	jupyter     bool
}

var (
	withIPython = flavour{"ipython", kernel.Python, testenv.Full, false}
	barePython  = flavour{"bare-python", kernel.Python, testenv.Bare, false}
	plotsPython = flavour{"plain-python", kernel.Python, testenv.Plots, false}
	baseR       = flavour{"r", kernel.R, "", false}
	ipykernel   = flavour{"ipykernel", kernel.Python, testenv.Full, true}
	irkernel    = flavour{"irkernel", kernel.R, "", true}
	bashKernel  = flavour{"bash", "bash", testenv.Full, true}

	// bothEngines is for what the Jupyter protocol can do too.
	bothEngines = []flavour{withIPython, barePython, baseR, ipykernel, irkernel}
)

type session struct {
	*testing.T
	kernel.Kernel
	flavour
	dir   string
	count int
}

func launcher(t *testing.T, f flavour, env ...string) kernel.Launcher {
	l := kernel.Launcher{Inherit: true, Env: append([]string{
		"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + t.TempDir(), "MPLCONFIGDIR=" + testenv.Cache("matplotlib"),
	}, env...)}
	if !f.language.HasDriver() {
		l.Env = append(l.Env, "JUPYTER_PATH="+filepath.Join(testenv.Python(t, f.environment), "..", "..", "share", "jupyter"))
	} else if f.language == kernel.R {
		l.Settings.Rscript = config.Interpreter{Path: testenv.Program(t, "Rscript")}
	} else {
		l.Settings.Python = config.Interpreter{Path: testenv.Python(t, f.environment)}
	}
	return l
}

func start(t *testing.T, f flavour, interactive bool, env ...string) *session {
	t.Helper()
	spec, _, err := launcher(t, f, env...).Spec(t.Context(), kernel.Wish{Language: f.language, Dir: t.TempDir(), Jupyter: f.jupyter})
	if err != nil {
		t.Fatal(err)
	}
	spec.Interactive = interactive
	s := startSpec(t, spec)
	s.flavour = f
	return s
}

func startSpec(t *testing.T, spec kernel.Spec) *session {
	t.Helper()
	started, err := kernel.Start(context.Background(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Kill)
	return &session{T: t, Kernel: started, dir: spec.Dir}
}

// each runs a test on some flavours, or with none named on all that differ in their driver.
func each(t *testing.T, interactive bool, test func(*session), flavours ...flavour) {
	if flavours == nil {
		flavours = []flavour{withIPython, barePython, baseR}
	}
	for _, f := range flavours {
		t.Run(f.name, func(t *testing.T) { test(start(t, f, interactive)) })
	}
}

// in picks the code for the session's language.
func (s *session) in(python, r string) string {
	if s.language == kernel.R {
		return r
	}
	return python
}

type outcome struct {
	kernel.Result
	outputs []kernel.Output
	err     error
}

// watch runs code, and calls react with each output and all the text so far.
func (s *session) watch(code string, answerable bool, react func(output kernel.Output, text string)) (o outcome) {
	var collector kernel.Collector
	var text strings.Builder
	s.count++
	o.Result, o.err = s.Execute(kernel.Request{Code: code, Count: s.count, Answerable: answerable}, func(output kernel.Output) {
		collector.Add(output)
		text.WriteString(output.PlainText())
		react(output, text.String())
	})
	o.outputs = collector.Outputs()
	return o
}

func (s *session) try(code string) outcome {
	return s.watch(code, false, func(kernel.Output, string) {})
}

// when runs code, and calls act once it has printed cue.
func (s *session) when(code, cue string, act func()) outcome {
	acted := false
	return s.watch(code, true, func(_ kernel.Output, text string) {
		if !acted && strings.Contains(text, cue) {
			acted = true
			go act()
		}
	})
}

func (s *session) run(code string) outcome {
	s.Helper()
	o := s.try(code)
	if o.err != nil || o.Status != kernel.OK {
		s.Fatalf("%.200s: %+v, %v\n%.2000s", code, o.Result, o.err, o.text())
	}
	return o
}

func (o outcome) text() string {
	var text strings.Builder
	for _, output := range o.outputs {
		text.WriteString(output.PlainText())
	}
	return text.String()
}

// labelled shows each output as its stream's name, or its type, and its text.
func (o outcome) labelled() string {
	var text strings.Builder
	for _, output := range o.outputs {
		if output.Type == kernel.Stream {
			text.WriteString("[" + output.Name + "]" + output.Text)
		} else if output.Data["image/png"] != nil {
			text.WriteString("[figure]")
		} else {
			text.WriteString("[" + string(output.Type) + "]" + output.PlainText())
		}
	}
	return text.String()
}

func (s *session) equal(got, want any) {
	s.Helper()
	if got != want {
		s.Errorf("got  %.1500q\nwant %.1500q", got, want)
	}
}

func (s *session) prints(code, want string) {
	s.Helper()
	s.equal(s.run(code).text(), want)
}
