package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook/run"
)

const (
	redrawEvery = 100 * time.Millisecond
	// A log names a cell once it has run this long, and not only when it ends.
	longCell = 2 * time.Second
)

// progress shows a run on standard error: a bar on a terminal, and plain lines in a log.
type progress struct {
	showSteps, showNotes, showWarnings, logOutput bool
	terminal                                      bool
	copies                                        map[string]*os.File

	mu             sync.Mutex
	steps          int
	interpreter    string
	current        run.Step
	began, started time.Time
	timer          *time.Timer
	// drawn is true while the bar is on screen, and named once the log has told of the running cell.
	drawn, named bool
	// unfinished is each stream's line so far, for --log-output.
	unfinished map[string]string
	copyErr    error
}

func (f *runFlags) newProgress(toStdout bool) (*progress, error) {
	level := slices.Index(logLevels, f.logLevel)
	if toStdout && f.logLevel == "INFO" && f.Papermill {
		level = slices.Index(logLevels, "ERROR")
	}
	p := &progress{
		showNotes: level <= slices.Index(logLevels, "INFO"), showWarnings: level <= slices.Index(logLevels, "WARNING"),
		terminal: isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb",
		copies:   map[string]*os.File{}, unfinished: map[string]string{}, started: time.Now(),
	}
	p.logOutput = f.logOutput && p.showNotes
	p.showSteps = !f.noProgressBar && (f.progressBar || p.showNotes && !toStdout && (!p.terminal || !f.logOutput))
	for name, path := range map[string]string{kernel.Stdout: f.stdoutFile, kernel.Stderr: f.stderrFile} {
		if path == run.Stream {
			p.copies[name] = os.Stdout
		} else if path != "" {
			// Appending lets both streams share one file.
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
			if err != nil {
				return nil, err
			}
			p.copies[name] = file
		}
	}
	return p, nil
}

// line prints above the bar. It needs mu.
func (p *progress) line(format string, args ...any) {
	p.eraseBar()
	say(os.Stderr, format, args...)
}

func (p *progress) eraseBar() {
	if p.drawn {
		p.drawn = false
		_, _ = os.Stderr.WriteString("\r" + ansi.EraseLineRight)
	}
}

func (p *progress) tell(show bool, format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if show {
		p.line(format, args...)
	}
}

func (p *progress) Note(text string) { p.tell(p.showNotes, "%s", text) }
func (p *progress) Warn(text string) { p.tell(p.showWarnings, "omicos: warning: %s", text) }

func (p *progress) Started(plan *run.Plan, info kernel.Info, steps int) {
	p.steps, p.interpreter = steps, info.Executable
	p.Note(fmt.Sprintf("Running %s: %s, %s (%s)", plan.Input, human.Count(steps, "cell"),
		strings.TrimSpace(info.Language.Title()+" "+info.Version), info.Executable))
}

func (p *progress) Began(step run.Step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current, p.began, p.named = step, time.Now(), false
	if p.showSteps && p.timer == nil {
		p.timer = time.AfterFunc(0, p.tick)
	}
}

func (p *progress) Ended(step run.Step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = step
	for _, name := range []string{kernel.Stdout, kernel.Stderr} {
		if p.unfinished[name] != "" {
			p.logText(name, "\n")
		}
	}
	if p.showSteps && !p.terminal {
		p.logStep(step, human.Duration(step.Took))
	}
}

// label is a cell's papermill_description, or else its first line.
func label(source string, width int) string {
	if _, described, found := strings.Cut(source, "papermill_description="); found && len(strings.Fields(described)) > 0 {
		source = strings.Fields(described)[0]
	}
	return human.Headline(source, width)
}

func (p *progress) logStep(step run.Step, took string) {
	p.line("[%*d/%d] %-9s %10s  %s", len(fmt.Sprint(p.steps)), step.Number, p.steps, step.Status, took, label(step.Source, 50))
}

func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.showSteps:
		return
	case p.terminal:
		p.drawBar()
	case p.current.Status == run.Running && !p.named && time.Since(p.began) > longCell:
		p.named = true
		p.logStep(p.current, "")
	}
	p.timer.Reset(redrawEvery)
}

func (p *progress) drawBar() {
	const length = 24
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	done := length * (p.current.Number - 1) / p.steps
	filled := strings.Repeat("━", done)
	if os.Getenv("NO_COLOR") == "" {
		filled = "\x1b[32m" + filled + "\x1b[m"
	}
	bar := fmt.Sprintf("%s%s %d/%d  %s  %s", filled, strings.Repeat("┄", length-done), p.current.Number, p.steps,
		human.Duration(time.Since(p.began)), label(p.current.Source, width))
	p.drawn = true
	_, _ = os.Stderr.WriteString("\r" + ansi.Truncate(bar, width-1, "…") + ansi.EraseLineRight)
}

func (p *progress) Output(output kernel.Output) {
	if file := p.copies[output.Name]; file != nil && p.copyErr == nil {
		_, p.copyErr = file.WriteString(output.Text)
	}
	if p.logOutput && output.Type != kernel.Error && output.Type != kernel.UpdateDisplay {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.logText(output.Name, output.PlainText())
	}
}

// logText prints whole lines, and of one that was redrawn only its last state.
func (p *progress) logText(stream, text string) {
	var lines strings.Builder
	for line := range strings.Lines(p.unfinished[stream] + text) {
		line = line[strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r')+1:]
		if p.unfinished[stream] = line; strings.HasSuffix(line, "\n") {
			p.unfinished[stream] = ""
			lines.WriteString(line)
		}
	}
	if lines.Len() > 0 {
		p.line("%s", strings.TrimSuffix(lines.String(), "\n"))
	}
}

// finish says how the run ended, short of the error itself.
func (p *progress) finish(plan *run.Plan, outcome error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.showSteps = false
	p.eraseBar()
	failure, failed := errors.AsType[*run.Failure](outcome)
	if failed && len(failure.Traceback) > 0 {
		printOutput(kernel.Output{Type: kernel.Error, Traceback: failure.Traceback})
		resetColours()
	}
	if failed {
		noteLack(failure.Reason, p.interpreter)
	}
	if (outcome == nil || failed) && !errors.Is(outcome, run.ErrNotSaved) && plan.Output != run.Stream && p.showNotes {
		p.line("Wrote %s (%s)", plan.Output, human.Duration(time.Since(p.started)))
	}
	for _, file := range p.copies {
		if file != os.Stdout {
			p.copyErr = errors.Join(p.copyErr, file.Close())
		}
	}
	return p.copyErr
}
