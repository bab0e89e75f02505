// Package viewer shows figures on the whole screen.
package viewer

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"omicos/figures/termgfx"
	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Figure is an image file's content.
type Figure struct {
	Data []byte
	// Extension includes its dot.
	Extension string
}

type viewer struct {
	env     *pane.Env
	figures []Figure
	index   int
	zoom    termgfx.Zoom
	dragged draw.Mouse
}

// viewerKey is the viewer's own copy, which stays when its cell runs again.
const viewerKey = "viewer"

// Open opens a full-screen viewer on the first of some figures.
func Open(env *pane.Env, figures []Figure) {
	v := &viewer{env: env, figures: figures}
	v.turn(0)
	env.Open(v)
}

// Scopes lists the viewer's keys.
func Scopes() []keys.Scope { return []keys.Scope{new(viewer).scope()} }

func (v *viewer) turn(by int) {
	v.index, v.zoom = (v.index+by+len(v.figures))%len(v.figures), termgfx.Zoom{}
	if err := v.env.Graphics.Add(viewerKey, termgfx.Image{Data: v.figures[v.index].Data}); err != nil {
		v.env.Fail(err)
	}
}

func (v *viewer) scope() keys.Scope {
	const step, factor = 0.25, 1.5
	pan := func(right, down float64) func() { return func() { v.zoom = v.zoom.Pan(right, down) } }
	whole := func() string { return v.env.Because(v.zoom.Factor() == 1, "The whole figure is in view.") }
	alone := func() string { return v.env.Because(len(v.figures) == 1, "There is no other figure.") }
	dismiss := dialog.Dismiss(v.env, v, "close")
	dismiss.Run = func() { v.env.Close(v); v.env.Graphics.Remove(viewerKey) }
	return keys.Scope{Name: "figure", Title: "The figure viewer", Actions: []keys.Action{
		keys.Do("zoom-in", "Zoom in", func() { v.zoom = v.zoom.Times(factor) }, "+", "=").Hinted("zoom in"),
		keys.Do("zoom-out", "Zoom out", func() { v.zoom = v.zoom.Times(1 / factor) }, "-").Hinted("out").Unless(whole),
		keys.Do("fit", "Show the whole figure", func() { v.turn(0) }, "0"),
		keys.Do("left", "Pan left", pan(-step, 0), "left", "h").Unless(whole),
		keys.Do("right", "Pan right", pan(step, 0), "right", "l").Hinted("pan").Unless(whole),
		keys.Do("up", "Pan up", pan(0, -step), "up", "k").Unless(whole),
		keys.Do("down", "Pan down", pan(0, step), "down", "j").Unless(whole),
		keys.Do("next", "Next figure", func() { v.turn(1) }, "n", "pgdown").Hinted("next").Unless(alone),
		keys.Do("previous", "Previous figure", func() { v.turn(-1) }, "N", "pgup").Unless(alone),
		keys.Save.Do("Save the figure", v.save),
		keys.Do("open", "Open in another program", v.openOutside, "o").Hinted("open outside"),
		dismiss,
	}}
}

func (v *viewer) Focus() pane.Focus { return pane.Focus{Scopes: []keys.Scope{v.scope()}} }

func (v *viewer) Draw(width, height int) draw.Block {
	window := termgfx.Size{Cols: width - 2, Rows: height - 2}
	figure := draw.Block{Rows: v.env.Graphics.Zoomed(viewerKey, window, v.zoom)}
	content := draw.Block{Rows: make([]string, max(0, window.Rows-len(figure.Rows))/2)}
	margin := draw.Spaces((window.Cols - figure.Width()) / 2)
	for _, row := range figure.Rows {
		content.Add(margin + row)
	}
	content.On(0, 0, window.Cols, window.Rows, func(m draw.Mouse) {
		switch m.Gesture {
		case draw.Wheel:
			v.zoom = v.zoom.Times(1 - 0.2*float64(m.Steps))
		case draw.Drag:
			v.zoom = v.zoom.Pan(float64(v.dragged.X-m.X)/float64(window.Cols), float64(v.dragged.Y-m.Y)/float64(window.Rows))
		}
		v.dragged = m
	})
	return dialog.Frame(v.env, draw.Box{
		Title: v.env.T("Figure %d of %d", v.index+1, len(v.figures)), Width: width, Height: height,
		Status: v.env.Paint(theme.Aside, v.env.Graphics.Hint()), Position: v.env.Paint(theme.Aside, fmt.Sprintf("%.0f%%", 100*v.zoom.Factor())),
	}, content)
}

func (v *viewer) save() {
	figure := v.figures[v.index]
	form.SaveAs(v.env, v.env.T("Save the figure"), "figure"+figure.Extension, func(path string) error {
		if !strings.EqualFold(filepath.Ext(path), figure.Extension) {
			return fmt.Errorf("this figure can be saved here only as %s; the Figures pane exports other formats", figure.Extension)
		}
		return atomicfile.WriteBytes(path, figure.Data, 0o666)
	})
}

func (v *viewer) openOutside() {
	env, figure, program := v.env, v.figures[v.index], v.env.Settings.Viewer
	switch {
	case runtime.GOOS == "darwin":
		program = cmp.Or(program, "open")
	case program == "" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		env.Warn("There is no display to open it on. Save it, connect with ssh -X, or set ui.viewer.")
		return
	}
	// One name is reused, so that copies do not pile up.
	path := filepath.Join(config.UserState(), "figure"+figure.Extension)
	command := exec.Command("/bin/sh", "-c", cmp.Or(program, "xdg-open")+` "$1"`, "sh", path)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	env.Say("Opening %s.", path)
	pane.Go(env, func() ([]byte, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		} else if err := atomicfile.WriteBytes(path, figure.Data, 0o644); err != nil {
			return nil, err
		}
		return command.CombinedOutput()
	}, func(said []byte, err error) {
		if err != nil {
			env.Warn("The viewer failed: %v. %.200s", err, said)
		}
	})
}
