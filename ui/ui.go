// Package ui is the terminal workbench. One model routes events to panes,
// which reach the host only through operations.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"omicos/cloud"
	"omicos/figures/termgfx"
	"omicos/internal/config"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/internal/safepath"
	"omicos/ui/approvals"
	"omicos/ui/browser"
	"omicos/ui/chat"
	"omicos/ui/gallery"
	"omicos/ui/keys"
	"omicos/ui/notebooks"
	"omicos/ui/pane"
	"omicos/ui/pipelines"
	"omicos/ui/research"
	"omicos/ui/runtime"
	"omicos/ui/shop"
)

// Workspace is one project, and the way to its host.
type Workspace struct {
	Project  project.Project
	Settings config.UI
	// Connect starts the host if there is none.
	Connect func() (*rpc.Client, error)
	// Capabilities are known without the host.
	Capabilities Capabilities
	// Cloud opens the optional store's client.
	Cloud func() (*cloud.Client, error)
	// Notebook is a path to open at once, if any.
	Notebook string
	// Switch prepares the project in another folder.
	Switch func(root string) (Workspace, error)
}

// kind is one sort of pane.
type kind struct {
	title  string
	open   func(*pane.Env, Workspace) pane.Pane
	scopes func() []keys.Scope
}

// kinds lists the panes. A new pane needs only a line in one of the two lists.
func kinds() []kind { return append(tabbed(), occasional()...) }

// occasional panes open from the palette, and have a tab only while they are shown.
func occasional() []kind {
	return []kind{
		{"Runtime", opener(runtime.New), runtime.Scopes},
		{"Store", func(env *pane.Env, w Workspace) pane.Pane { return shop.New(env, w.Cloud) }, shop.Scopes},
	}
}

func tabbed() []kind {
	return []kind{
		{"Notebook", func(env *pane.Env, w Workspace) pane.Pane { return notebooks.New(env, w.Notebook) }, notebooks.Scopes},
		{"Data", opener(browser.New), browser.Scopes},
		{"Pipelines", opener(pipelines.New), pipelines.Scopes},
		{"Approvals", opener(approvals.New), approvals.Scopes},
		{"Figures", opener(gallery.New), gallery.Scopes},
		{"Research", opener(research.New), research.Scopes},
		{"Chat", opener(chat.New), chat.Scopes},
	}
}

func opener[P pane.Pane](open func(*pane.Env) P) func(*pane.Env, Workspace) pane.Pane {
	return func(env *pane.Env, _ Workspace) pane.Pane { return open(env) }
}

// Run shows the workbench until the user leaves it or the terminal goes away.
func Run(first Workspace) (err error) {
	proc.MuteBuiltinPrint()
	for next := &first; next != nil && err == nil; {
		next, err = show(*next)
	}
	return err
}

// exitWait is how long the host gets to take the last drafts.
const exitWait = 5 * time.Second

// show runs one project, and returns the one to switch to, if any.
func show(w Workspace) (*Workspace, error) {
	protocol, err := termgfx.ParseProtocol(w.Settings.Graphics)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	followed := follow(w)
	defer func() { _ = followed.folder.Close() }()
	host := &link{connect: followed.connect}
	env := &pane.Env{Context: ctx, Client: host, Root: w.Project.Root, Settings: w.Settings}
	env.Scope = sync.OnceValue(func() safepath.Scope {
		p := project.Project{Root: env.Root}
		p.StateDir = p.RememberedStateDir()
		return safepath.New(p, config.Data{})
	})
	a := &app{env: env, workspace: w, host: host, tidier: newTidier()}
	if err := a.configure(); err != nil {
		return nil, fmt.Errorf("%s: %w", config.UserFile(), err)
	}
	defer host.drop()
	go func() { _, _ = host.client() }() // the host starts while the terminal is being set up

	env.Graphics = termgfx.New(os.Stdin, os.Stdout, protocol)
	hangUp, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	_, err = tea.NewProgram(a, tea.WithOutput(env.Graphics.Output()), tea.WithContext(hangUp), tea.WithFPS(120)).Run()

	last, cancelLast := context.WithTimeout(ctx, exitWait)
	defer cancelLast()
	for _, finish := range env.AtExit {
		finish(last)
	}
	return a.next, errors.Join(err, env.Graphics.Close())
}
