// Package project finds a project and the places where omicos keeps its state.
package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
)

// LabFolder holds one private folder for each user of a project.
const LabFolder = ".omicos-lab"

// Project is a directory, identified by its resolved path.
type Project struct {
	Root string
	// StateDir, when set, holds the private folder in place of the project.
	StateDir string
}

// Find returns the nearest marked ancestor of dir, or else dir itself. The
// search stops at a git root and never climbs to the home directory.
func Find(dir string) (Project, error) {
	start, err := At(dir)
	if err != nil {
		return start, err
	}
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	for p := start; ; {
		if p.Marked() {
			return p, nil
		}
		parent := filepath.Dir(p.Root)
		if p.isRepository() || p.Root == home || parent == home || parent == "/" {
			return start, nil
		}
		p.Root = parent
	}
}

// isRepository is false for a cell project, which has a git history of its own inside a project.
func (p Project) isRepository() bool {
	has := func(name string) bool { return exists(filepath.Join(p.Root, name)) }
	return has(".git") && (!has("manifest.json") || !has("environment.lock"))
}

// At returns the project whose root is exactly dir.
func At(dir string) (Project, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
		return Project{}, fmt.Errorf("%s is not a folder; it may have been moved or deleted", dir)
	}
	return Project{Root: root}, nil
}

// Marked reports whether omicos has been used or set up here.
func (p Project) Marked() bool {
	return exists(filepath.Join(p.Root, LabFolder)) || exists(filepath.Join(p.Root, config.ProjectFile))
}

// Name is the project's short name.
func (p Project) Name() string { return filepath.Base(p.Root) }

func (p Project) key() string {
	sum := sha256.Sum256([]byte(p.Root))
	return hex.EncodeToString(sum[:8])
}

// Private returns a path in this user's private folder.
func (p Project) Private(parts ...string) string {
	folder := filepath.Join(p.Root, LabFolder, "u"+strconv.Itoa(os.Getuid()))
	if p.StateDir != "" {
		folder = filepath.Join(p.StateDir, "projects", p.key())
	}
	return filepath.Join(folder, filepath.Join(parts...))
}

// MakePrivate creates the private folder, but never the project's own.
func (p Project) MakePrivate() error {
	var err error
	if p.StateDir != "" {
		err = os.MkdirAll(filepath.Dir(p.Private()), 0o700)
	} else {
		err = p.makeLab()
	}
	if err == nil && unwritable(unix.Access(p.Private(), unix.W_OK)) {
		return fmt.Errorf("%s is read-only; make it writable (chmod -R u+w) to go on with its history, or begin another with --state-dir", p.Private())
	} else if err == nil {
		err = OwnFolder(p.Private())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot create %s: %w; keep this project's state elsewhere with --state-dir", pathErr.Path, pathErr.Err)
	}
	return err
}

// makeLab lets those who can write to the project add a private folder of their own.
func (p Project) makeLab() error {
	lab := filepath.Join(p.Root, LabFolder)
	root, err := os.Stat(p.Root)
	if err != nil {
		return err
	}
	if err := os.Mkdir(lab, 0o700); err == nil && root.Mode()&0o022 != 0 {
		_ = os.Chmod(lab, root.Mode()|fs.ModeSticky)
	} else if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Lstat(lab); err != nil || !info.IsDir() {
		return fmt.Errorf("%s must be a real folder, not a link; to keep state elsewhere use --state-dir", lab)
	}
	if ignore := filepath.Join(lab, ".gitignore"); !exists(ignore) {
		return atomicfile.WriteBytes(ignore, []byte("*\n"), 0)
	}
	return nil
}

// Socket is where the project's host listens. It is on this node's own disk,
// and neither TMPDIR nor XDG_RUNTIME_DIR, which differ between logins and
// vanish with jobs, affects it.
func (p Project) Socket() (string, error) {
	folder, err := Sockets()
	return filepath.Join(folder, p.key()+".sock"), err
}

// Sockets is this user's folder for sockets on this node.
func Sockets() (string, error) {
	folder := "/tmp/omicos-" + strconv.Itoa(os.Getuid())
	return folder, OwnFolder(folder)
}

// OwnFolder makes sure that path is a real folder that only this user can enter.
func OwnFolder(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s must be a real folder that belongs to you, not a link or another user's", path)
	}
	if info.Mode().Perm() != 0o700 {
		return os.Chmod(path, 0o700)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
