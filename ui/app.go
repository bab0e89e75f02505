package ui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/locale"
	"omicos/ui/pane"
	"omicos/ui/research"
	"omicos/ui/theme"
)

// app is the one Bubble Tea model.
type app struct {
	env       *pane.Env
	workspace Workspace
	host      *link
	machine   string
	next      *Workspace

	width, height int
	light         bool
	profile       colorprofile.Profile
	screen        draw.Block
	// pending is the first key of a sequence.
	pending string
	// exactKeys says that the terminal tells escape from alt.
	exactKeys bool
	// guide is the help or the palette, as last opened.
	guide   pane.View
	pointer pointer
	monitor monitor
	tidier  *time.Timer
}

// configure checks the settings and applies them.
func (a *app) configure() (err error) {
	settings := a.env.Settings
	if a.env.Catalog, err = locale.Load(settings.Locale); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "auto", "dark", "light"}, settings.Theme) {
		return fmt.Errorf("there is no theme %q; use auto, dark or light", settings.Theme)
	}
	if len(settings.Keys) > 0 {
		if err := keys.Bindings(settings.Keys).Check(Scopes()); err != nil {
			return err
		}
	}
	if a.env.EditorKeys, err = editor.NewKeymap(settings.Keys[editorScopeName]); err != nil {
		return err
	}
	a.machine, _ = os.Hostname()
	a.machine, _, _ = strings.Cut(a.machine, ".")
	return a.restyle()
}

func (a *app) restyle() (err error) {
	choice := a.env.Settings.Theme
	a.env.Theme, err = theme.New(theme.Options{Light: choice == "light" || choice != "dark" && a.light, Profile: a.profile, Colors: a.env.Settings.Colors})
	a.env.Look++
	return err
}

func (a *app) Init() tea.Cmd {
	for _, k := range kinds() {
		a.env.Panes = append(a.env.Panes, k.open(a.env, a.workspace))
	}
	pane.Find[*research.Pane](a.env).SwitchProject = a.switchProject
	a.watchKernels()
	return tea.Batch(tea.RequestBackgroundColor, a.env.Graphics.Init(), a.env.Commands())
}

// Update also lays the screen out, because what comes into view may have to be fetched.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.env.Do(a.env.Graphics.Update(msg))
	switch msg := msg.(type) {
	case pane.Resume:
		msg()
	case tea.WindowSizeMsg:
		if a.height > 0 && a.height != msg.Height {
			// A frame that was on its way may have left the scrolling region at the old height.
			a.env.Do(tea.Sequence(tea.Raw(ansi.SetTopBottomMargins(0, 0)), tea.ClearScreen))
		}
		a.width, a.height, a.env.Width = msg.Width, msg.Height, msg.Width
	case tea.ColorProfileMsg:
		a.profile = msg.Profile
		_ = a.restyle() // configure has checked the colours
	case tea.BackgroundColorMsg:
		a.light = !msg.IsDark()
		_ = a.restyle()
	case termgfx.LayoutMsg:
		a.env.Look++
	case tea.KeyboardEnhancementsMsg:
		a.exactKeys = msg.SupportsKeyDisambiguation()
	case tea.KeyPressMsg:
		a.press(msg)
	case tea.PasteMsg:
		a.paste(msg)
	case tea.MouseMsg:
		a.mouse(msg)
	}
	before := a.screen.Rows
	if a.screen = a.draw(); !slices.Equal(before, a.screen.Rows) {
		a.tidier.Reset(restAfter)
	}
	return a, a.env.Commands()
}

func (a *app) View() tea.View {
	view := tea.NewView(a.env.Graphics.Frame(strings.Join(a.screen.Rows, "\n")))
	view.AltScreen, view.ReportFocus = true, true
	if mouse := a.env.Settings.Mouse; mouse == nil || *mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if at := a.screen.Cursor; at != nil {
		view.Cursor = tea.NewCursor(at.X, at.Y)
		view.Cursor.Blink = false
	}
	return view
}
