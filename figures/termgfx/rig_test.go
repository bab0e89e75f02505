package termgfx

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// plot returns a PNG in which no two rows of cells look alike.
func plot(t *testing.T, width, height int) []byte {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		img.SetRGBA(i%width, i/width, color.RGBA{uint8(i % width), uint8(i / width), 0, 0xff})
	}
	var file bytes.Buffer
	must(t, png.Encode(&file, img))
	return file.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// app shows a 20×8 figure two cells in and two down, with typed text beside it.
// The key j scrolls, d opens a dialog, h hides the figure, and q quits.
type app struct {
	gfx            *Graphics
	top            int
	dialog, hidden bool
	typed          string
}

func (a *app) Init() tea.Cmd { return a.gfx.Init() }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := a.gfx.Update(msg)
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch key.Text {
		case "j":
			a.top += 5
		case "d":
			a.dialog = !a.dialog
		case "h":
			a.hidden = !a.hidden
		case "q":
			return a, tea.Quit
		default:
			a.typed += key.String()
		}
	}
	return a, cmd
}

func (a *app) View() tea.View {
	lines := []string{"title", ""}
	for _, row := range a.gfx.Rows("plot", a.gfx.Fit("plot", Size{40, 10}), 0, 10) {
		if a.hidden {
			row = "hidden"
		}
		lines = append(lines, "  "+row+" |"+a.typed)
	}
	screen := strings.Join(lines[a.top:], "\n")
	if a.dialog {
		screen = lipgloss.NewCompositor(lipgloss.NewLayer(screen), lipgloss.NewLayer("Save?").X(17).Y(9).Z(1)).Render()
	}
	view := tea.NewView(a.gfx.Frame(screen))
	view.AltScreen = true
	return view
}

// replies are what a terminal says to the name and attributes queries.
type replies struct{ name, attributes string }

// rig runs app on a PTY whose other end is an emulated terminal.
type rig struct {
	*testing.T
	gfx           *Graphics
	keyboard, tty *os.File
	done          chan error

	mu       sync.Mutex
	screen   *vt.Emulator
	received []byte
}

func newRig(t *testing.T, protocol Protocol, answer replies) *rig {
	keyboard, tty, err := pty.Open()
	must(t, err)
	must(t, pty.Setsize(tty, &pty.Winsize{Cols: 60, Rows: 16, X: 600, Y: 320}))
	_, err = term.MakeRaw(tty.Fd()) // so that what is left unread can be read
	must(t, err)
	r := &rig{T: t, keyboard: keyboard, tty: tty, done: make(chan error, 1), screen: vt.NewEmulator(60, 16)}
	go func() { _, _ = io.Copy(io.Discard, r.screen) }()
	r.answerQueries(answer)
	go func() { _, _ = io.Copy(r, keyboard) }()

	gfx := newGraphics(tty, tty, protocol, func(string) string { return "" })
	r.gfx = gfx
	must(t, gfx.Add("plot", Image{Data: plot(t, 200, 160)}))
	program := tea.NewProgram(&app{gfx: gfx}, tea.WithInput(tty), tea.WithOutput(gfx.Output()),
		tea.WithEnvironment([]string{"TERM=xterm-256color"}), tea.WithColorProfile(colorprofile.TrueColor))
	go func() {
		_, err := program.Run()
		r.done <- errors.Join(err, gfx.Close())
		close(r.done)
	}()
	t.Cleanup(func() {
		program.Quit()
		for range r.done {
		}
		must(t, errors.Join(tty.Close(), keyboard.Close()))
	})
	return r
}

func (r *rig) answerQueries(answer replies) {
	reply := func(text string) vt.CsiHandler {
		return func(ansi.Params) bool {
			if answer.attributes != "" {
				_, _ = r.keyboard.WriteString(text)
			}
			return true
		}
	}
	r.screen.RegisterCsiHandler(ansi.Command('>', 0, 'q'), reply("\x1bP>|"+answer.name+"\x1b\\"))
	r.screen.RegisterCsiHandler('c', reply("\x1b[?"+answer.attributes+"c"))
	r.screen.RegisterCsiHandler('n', reply("\x1b[0n"))
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.received = append(r.received, p...)
	return r.screen.Write(p)
}

// press types keys and forgets the bytes received so far.
func (r *rig) press(keys string) {
	r.mu.Lock()
	r.received = nil
	r.mu.Unlock()
	_, err := r.keyboard.WriteString(keys)
	must(r.T, err)
}

// sync waits until all that was written has arrived.
func (r *rig) sync() {
	const ignored = "\x1b^sync\x1b\\"
	_, err := r.tty.WriteString(ignored)
	must(r.T, err)
	r.await(ignored)
}

func (r *rig) state() (received, screen string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return string(r.received), r.screen.String()
}

// await waits until each text is in the bytes received or on the screen.
func (r *rig) await(texts ...string) (received, screen string) {
	r.Helper()
	giveUp := time.Now().Add(20 * time.Second)
	for _, text := range texts {
		for received, screen = r.state(); !strings.Contains(received+screen, text); received, screen = r.state() {
			if time.Now().After(giveUp) {
				r.Fatalf("never saw %q; the screen is\n%s", text, screen)
			}
			time.Sleep(time.Millisecond)
		}
	}
	return received, screen
}
