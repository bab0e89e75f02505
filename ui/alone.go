package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"omicos/data/table"
	"omicos/figures/termgfx"
	"omicos/internal/config"
	"omicos/internal/proc"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/tableview"
	"omicos/ui/theme"
)

// ViewTable shows a file in the table viewer until the user closes it. It needs no host.
func ViewTable(settings config.UI, path string, options table.Options) error {
	proc.MuteBuiltinPrint()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP)
	defer stop()
	a := &app{env: &pane.Env{Context: ctx, Settings: settings}, tidier: newTidier()}
	if err := a.configure(); err != nil {
		return fmt.Errorf("%s: %w", config.UserFile(), err)
	}
	file, err := table.Open(path, options)
	if err != nil {
		return err
	}
	a.env.Panes = slices.Repeat([]pane.Pane{backdrop{}}, len(kinds()))
	a.env.Graphics = termgfx.New(os.Stdin, os.Stdout, termgfx.Blocks)
	tableview.OpenFile(a.env, path, options, file)
	caption, _ := filepath.Abs(path)
	_, err = tea.NewProgram(alone{a, caption}, tea.WithContext(ctx), tea.WithFPS(120)).Run()
	return errors.Join(err, a.env.Graphics.Close())
}

// alone is the workbench with only dialogs, and a caption in place of its tabs.
type alone struct {
	*app
	caption string
}

func (a alone) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, a.env.Commands()) }

func (a alone) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, commands := a.app.Update(msg)
	if len(a.env.Dialogs) == 0 {
		a.screen = draw.Block{}
		return a, tea.Quit
	}
	if a.height >= leastHeight && a.width >= leastWidth {
		a.screen.Rows[0] = " " + a.env.Paint(theme.Aside, render.Plain(a.caption, a.width-2))
	}
	return a, commands
}

// backdrop is an empty pane.
type backdrop struct{}

func (backdrop) Draw(_, height int) draw.Block { return draw.Block{Rows: make([]string, height)} }
func (backdrop) Focus() pane.Focus             { return pane.Focus{} }
