// Package termgfx shows figures inline in a Bubble Tea alt-screen view, with
// the best protocol that the terminal has.
//
// An app wires it in at five places:
//
//	gfx := termgfx.New(os.Stdin, os.Stdout, termgfx.Auto)
//	_, err := tea.NewProgram(model, tea.WithOutput(gfx.Output())).Run()
//	err = errors.Join(err, gfx.Close())
//
//	Init:   return gfx.Init()
//	Update: cmd := gfx.Update(msg)          // every message
//	View:   tea.NewView(gfx.Frame(screen))  // last, on the whole screen
//
// The view should set ReportFocus, which is how tmux announces a new client.
//
// A pane then calls [Graphics.Add] once for each figure, [Graphics.Fit] for its
// size and [Graphics.Rows] for its lines. Those lines are plain text made of
// stand-in characters, so they can be cut, framed, cached and covered by dialogs.
// [Graphics.Frame] finds the stand-ins that are left and shows just those parts.
package termgfx

import (
	"errors"
	"image"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// Graphics holds an app's figures and knows its terminal. Call its methods from
// the model's Init, Update and View only; they are quick and never wait.
type Graphics struct {
	figures  map[string]*figure
	views    viewTable
	pictures pictureCache
	worker   *worker
	probe    *probe
	output   *output

	setup  setup
	hint   string
	screen image.Point // in cells
	widths ansi.Method // how the renderer measures text
	scene  *scene      // the last one that Frame made
	close  func() error
}

// LayoutMsg says that [Graphics.Fit] or [Graphics.Hint] may now give another
// answer. An app that caches its layout should compute it again.
type LayoutMsg struct{}

// New prepares graphics for the terminal that Bubble Tea will use. It sends
// nothing: figures are half blocks until the terminal has answered Init's query.
func New(in, out *os.File, protocol Protocol) *Graphics {
	return newGraphics(in, out, protocol, os.Getenv)
}

func newGraphics(in, out *os.File, protocol Protocol, getenv func(string) string) *Graphics {
	g := &Graphics{
		figures: map[string]*figure{},
		worker:  newWorker(),
		probe:   newProbe(in, out, protocol, getenv),
		output:  newOutput(out),
		scene:   &scene{},
	}
	g.setup, g.hint = g.probe.result()
	g.close = sync.OnceValue(func() error {
		g.worker.stop()
		return errors.Join(g.output.Close(), g.probe.close())
	})
	return g
}

// Output returns the writer to pass to [tea.WithOutput]. It adds the images to
// the frames that Bubble Tea writes.
func (g *Graphics) Output() term.File { return g.output }

// Init starts detection and the background drawing.
func (g *Graphics) Init() tea.Cmd { return tea.Batch(g.probe.start(), g.worker.next) }

// Update must see every message, and its command must be run.
func (g *Graphics) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		g.screen = image.Pt(msg.Width, msg.Height)
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			g.widths = ansi.GraphemeWidth
		}
	case drawnMsg:
		g.pictures.add(msg.picture)
		g.worker.cancel() // the next frame asks for whatever is still missing
		cmd = g.worker.next
	}
	cmd = tea.Batch(cmd, g.probe.update(msg, len(g.figures) > 0))

	setup, hint := g.probe.result()
	if setup.cell != g.setup.cell || hint != g.hint {
		cmd = tea.Batch(cmd, func() tea.Msg { return LayoutMsg{} })
	}
	g.setup, g.hint = setup, hint
	return cmd
}

// Hint returns one line, of at most 76 columns, that tells how to get sharp
// figures in place of half blocks. It is empty if there is nothing to change.
// Show it near a figure or in the status bar.
func (g *Graphics) Hint() string { return g.hint }

// Close releases the terminal's images, restores tmux's settings and swallows
// late replies. Call it as soon as the program's Run has returned.
func (g *Graphics) Close() error { return g.close() }
