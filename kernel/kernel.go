// Package kernel runs code in persistent interpreters: Python and R through
// drivers of its own, and any language through a Jupyter kernel.
package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/kernel/frame"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
)

// Language is what a kernel speaks.
type Language string

// The languages that have a driver.
const (
	Python Language = "python"
	R      Language = "r"
)

// ParseLanguage reads a language's name in any letter case. Empty means Python.
// It fails only for text that could not be a name.
func ParseLanguage(name string) (Language, error) {
	const longest = 64
	if len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "", fmt.Errorf("%.80q is not the name of a language", name)
	}
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "", "python3":
		return Python, nil
	}
	return Language(name), nil
}

// Title is the language's name in prose.
func (l Language) Title() string {
	if slices.Contains([]Language{"sql", "sas", "matlab", "idl", "php"}, l) {
		return strings.ToUpper(string(l))
	}
	first, size := utf8.DecodeRuneInString(string(cmp.Or(l, Python)))
	return string(unicode.ToUpper(first)) + string(cmp.Or(l, Python)[size:])
}

// HasDriver reports whether omicos can run the language without a Jupyter kernel.
func (l Language) HasDriver() bool { return l == Python || l == R }

// Kernel is one running interpreter. Execute and the questions about its
// contents take turns; the other methods may be called at any time from any goroutine.
type Kernel interface {
	// Info describes the interpreter as it started.
	Info() Info
	// Execute runs code and gives emit its outputs in order. It fails only when
	// the kernel has ended, with a *Death; an error in the code is a Result.
	Execute(request Request, emit func(Output)) (Result, error)
	// Variables lists the user's variables without running their code.
	Variables() ([]Variable, error)
	// Complete offers ways to finish the code before cursor, a byte offset.
	Complete(code string, cursor int) (Completion, error)
	// Help describes the name at cursor. It is empty if there is none.
	Help(code string, cursor int) (string, error)
	Tables
	// SaveState writes the variables, random state, working folder and settings to a
	// file of at most limit bytes. history is the code that has run, which shows the settings.
	SaveState(path string, limit int64, history []string) (Snapshot, error)
	// LoadState runs such a file's imports and settings, and loads its variables. A failure may leave part of them.
	LoadState(path string) error
	// Reads lists the names that cells would read before they set them. It runs nothing.
	Reads(code []string) ([]string, error)
	// HandOver gives an idle kernel to another process.
	HandOver(conn *net.UnixConn) error
	// Environment lists the installed packages now.
	Environment() Environment
	// Env is the Env of the Spec that started it, which with a profile is made on the far side. An adopted kernel has none.
	Env() []string
	// Memory, Pressure and Place are as on the interpreter's own node. They do not wait for it.
	Memory() proc.Memory
	Pressure() (used, limit int64)
	Place() Place
	// Widgets is the value for a notebook's metadata.widgets, or nil when there is none.
	Widgets() jsontext.Value
	// Interrupt asks the running code, and the processes it started, to stop.
	Interrupt()
	// Answer types a line for code that is reading its input.
	Answer(line string)
	// EndInput gives such code end-of-file.
	EndInput()
	// Close lets the interpreter exit, forces it if it will not, and waits.
	Close()
	// Kill ends the interpreter and all that it started, and waits.
	Kill()
	// Ended closes when the kernel is gone; Death then says why.
	Ended() <-chan struct{}
	Death() *Death
}

// Spec says how to start a kernel.
type Spec struct {
	Language Language
	// Command is the interpreter's absolute path and any arguments of its own.
	Command []string
	Dir     string
	// Env is the whole environment, as NAME=value.
	Env []string
	// Interactive gives the kernel a terminal to read from. Otherwise its input is empty.
	Interactive bool
	// StartTimeout is DefaultStartTimeout when zero.
	StartTimeout time.Duration
	// Observe reports the files that each request touches. It needs a driver and observe.Available.
	Observe bool
	// Track, if set, fills Result.Used: by system calls where those are observed or, if it says so, can be.
	Track usage.How
	// Jupyter, if set, makes Command a Jupyter kernel's, with {connection_file} among its arguments.
	Jupyter *frame.Jupyter
	// OnPlace, if set, hears each change to the Place of a kernel with a profile, from before it is ready.
	OnPlace func(Place)

	// order is set for a profile. The interpreter is then chosen on the far side, and Env is for getting there.
	order *Order
}

// DefaultStartTimeout allows for an environment on a slow network file system.
const DefaultStartTimeout = 120 * time.Second

// Start starts a kernel and waits until it is ready or ctx ends.
func Start(ctx context.Context, spec Spec) (Kernel, error) {
	if spec.Jupyter != nil {
		return startJupyter(ctx, spec)
	}
	k, err := startSupervised(ctx, spec)
	if err != nil {
		return nil, err
	}
	return k.asKernel(), nil
}

// Info is what an interpreter says about itself.
type Info struct {
	Language   Language `json:"language"`
	Version    string   `json:"version"`
	Executable string   `json:"executable"`
	Platform   string   `json:"platform"`
	// Isolated is true in a venv or under renv.
	Isolated bool `json:"isolated"`
	// Libraries are the folders searched for packages, in order.
	Libraries []string `json:"libraries"`
	// Installs is what Installs said of them, for an owner that asked.
	Installs string `json:"installs,omitempty"`
	IPython  bool   `json:"ipython"`
	// PID is on the kernel's own node, which with a profile may be another.
	PID int `json:"pid"`
	// Jupyter is true over the Jupyter protocol. LanguageInfo is then the value for a notebook's metadata.language_info.
	Jupyter      bool         `json:"jupyter,omitzero"`
	LanguageInfo jsonx.Object `json:"languageInfo,omitempty"`
}

// Request is one piece of code to run.
type Request struct {
	Code string
	// Count is the number that the cell shows.
	Count int
	// Answerable says that a person can answer prompts. It needs an interactive kernel.
	Answerable bool
	// Sent, if set, is called once the request is on its way, when Interrupt can reach it.
	Sent func()
	// Copy, if set, hears of the PDF and SVG copies of each figure that the code shows. It must not wait.
	Copy func(Copy)
}

// Status is how code ended.
type Status string

// The ways in which code ends while its kernel lives on.
const (
	OK          Status = "ok"
	Failed      Status = "error"
	Interrupted Status = "interrupted"
	// Exited means that the code asked to stop with success, as by sys.exit(0).
	Exited Status = "exited"
)

// Result is the end of one Request. A failure has also been emitted as an error output.
type Result struct {
	Status Status `json:"status"`
	Name   string `json:"ename"`
	Value  string `json:"evalue"`
	// Reads and Writes are the variables that the code used and changed, as far as
	// its text shows. They are nil where the kernel does not report them.
	Reads  []string `json:"reads"`
	Writes []string `json:"writes"`
	// Files is what an observed kernel and its children touched since the last Result.
	Files *observe.Record `json:"-"`
	// Used is the files that the code read and wrote. It is set even if the kernel has died.
	Used *usage.Record `json:"-"`
	// PeakBytes and Cleared come from a Shell. It takes more code only if all that the command started is gone.
	PeakBytes int64 `json:"peakBytes"`
	Cleared   bool  `json:"cleared"`
	// Unfinished has the files that a Shell's leftover processes were writing when they were ended, with their programs.
	Unfinished map[string]string `json:"unfinished"`
}

// Summary is a failure in one line.
func (r Result) Summary() string {
	value, _, _ := strings.Cut(strings.TrimSpace(r.Value), "\n")
	switch {
	case r.Name == "ERROR": // R's message has its own prefix
		return strings.Replace(value, " in eval(expr, envir, enclos)", "", 1)
	case value == "":
		return cmp.Or(r.Name, "Error")
	}
	return cmp.Or(r.Name, "Error") + ": " + value
}

// Variable describes one of the user's variables.
type Variable struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Shape   []int  `json:"shape,omitempty"`
	Preview string `json:"preview"`
	// Bytes is the size of its data, where that is cheap to know.
	Bytes int64 `json:"bytes,omitzero"`
	// Details summarise an AnnData, Seurat or SingleCellExperiment object, a part on each line.
	Details []string `json:"details,omitempty"`
	// Tabular says that Cells can show it.
	Tabular bool `json:"tabular,omitzero"`
}

// Completion offers replacements for the code from Start up to the cursor.
type Completion struct {
	Start   int      `json:"start"`
	Matches []string `json:"matches"`
}

// ErrStartTimeout means that the interpreter did not become ready in time.
var ErrStartTimeout = errors.New("the kernel did not start in time")
