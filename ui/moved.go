package ui

import (
	"fmt"
	"os"
	"strings"

	"omicos/internal/proc"
	"omicos/internal/rpc"
)

// follower reaches a project's host also after its folder has been renamed, so that what is on screen can still be saved.
type follower struct {
	workspace Workspace
	// folder is kept open, as the system then tells where it is. first is what it told at the start.
	folder *os.File
	first  string
}

func follow(w Workspace) follower {
	f := follower{workspace: w}
	f.folder, _ = os.Open(w.Project.Root) // without it, no move is noticed
	f.first = f.place()
	return f
}

func (f follower) place() string {
	path, _ := proc.PathOf(f.folder)
	return path
}

// movedTo is the folder's new path, if it has one.
func (f follower) movedTo() string {
	if now := f.place(); now != f.first && !strings.HasSuffix(now, " (deleted)") {
		return now
	}
	return ""
}

func (f follower) connect() (*rpc.Client, error) {
	root := f.movedTo()
	if root == "" {
		return f.workspace.Connect()
	}
	moved, err := f.workspace.Switch(root)
	if err != nil {
		return nil, err
	}
	client, err := moved.Connect()
	if err == nil {
		client.Welcome.Warning = fmt.Sprintf("the project has moved to %s; save your work, then start the workbench again there", root)
	}
	return client, err
}
