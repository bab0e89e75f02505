package cells

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"omicos/internal/atomicfile"
	"omicos/internal/filehash"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/safepath"
)

const (
	manifestFile = "manifest.json"
	indexFile    = "index.md"
	// versionsFolder keeps what a later cell has overwritten.
	versionsFolder = ".versions"
	// writeLock is held for one change of the manifest, and runLock for a whole run.
	writeLock   = ".omicos-write.lock"
	runLock     = ".omicos-run.lock"
	maxManifest = 256 << 20
)

// folder is a cell project. It may be a stranger's, so no name in it is followed out of it.
type folder struct {
	name string
	// root has no links.
	root  string
	scope safepath.Scope
	// env is the caller's.
	env []string
}

// own resolves a path that must stay in the folder.
func (f folder) own(name string) (string, error) {
	if err := safepath.Check(name); err != nil {
		return "", op.Errorf(op.Denied, "%q must be a path inside the cell project %s, such as data/counts.csv", name, f.name)
	}
	real, err := safepath.Real(filepath.Join(f.root, name))
	if rest, inside := safepath.Within(f.root, real); err == nil && (!inside || safepath.Check(rest) != nil) {
		return real, op.Errorf(op.Denied, "%s leads out of the cell project %s, to %s; data may be linked from a folder in roots under [data] in your settings", name, f.name, real)
	}
	return real, err
}

// relative also takes an absolute path inside the folder.
func (f folder) relative(name string) string { return strings.TrimPrefix(name, f.root+"/") }

// data is own, except that a link may lead into the omicos project or a data root.
func (f folder) data(name string) (string, error) {
	real, err := f.own(name)
	if err != nil && real != "" && allowed(f.scope, real) {
		return real, nil
	}
	return real, err
}

func allowed(scope safepath.Scope, real string) bool {
	if rest, inside := safepath.Within(scope.Root(), real); inside {
		real = rest
	}
	_, err := scope.Resolve(real)
	return err == nil
}

func readRegular(path string, limit int64) ([]byte, error) {
	if stamp, err := filehash.StampOf(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if stamp.Size > limit {
		return nil, op.Errorf(op.Invalid, "%s is over %d MiB", path, limit>>20)
	}
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

func (f folder) read(name string, limit int64) ([]byte, error) {
	path, err := f.own(name)
	if err != nil {
		return nil, err
	}
	return readRegular(path, limit)
}

func (f folder) write(name string, data []byte) error {
	path, err := f.own(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data, 0o666)
}

func (f folder) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(f.root, name))
	return err == nil
}

func (f folder) load() (*Manifest, error) {
	data, err := f.read(manifestFile, maxManifest)
	if errors.Is(err, fs.ErrNotExist) && !f.exists(manifestFile) {
		return nil, op.Errorf(op.NotFound, "there is no cell project %q in %s; omicos cell init (bio_init_project) makes one", f.name, filepath.Dir(f.root))
	} else if err != nil {
		return nil, err
	}
	m := &Manifest{}
	if err = jsonx.Unmarshal(data, m); m.SchemaVersion != schemaVersion && (err == nil || m.SchemaVersion != 0) {
		err = fmt.Errorf("its schemaVersion is %d, and this omicos knows %d", m.SchemaVersion, schemaVersion)
	}
	if err != nil {
		return nil, op.Errorf(op.Damaged, "%s cannot be read, and is left as it is: %v. Its earlier versions are in git", filepath.Join(f.root, manifestFile), err)
	}
	return m, nil
}

// lock waits its turn among all processes, until ctx ends.
func (f folder) lock(ctx context.Context, name string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(f.root, name), flock.SetFlag(os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); ctx.Err() != nil && err != nil {
		return nil, op.Errorf(op.Busy, "another cell or change is at work in %s; try again when it has ended", f.name)
	} else if err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// Committed is part of the result of every change.
type Committed struct {
	// GitError says why the change, which is saved, is not in the git history.
	GitError string `json:"gitError,omitempty"`
}

// change edits the manifest under its lock, and commits unless the edit gives no message.
func (f folder) change(edit func(*Manifest) (message string, err error)) (Committed, error) {
	return f.changeFrom(f.load, edit)
}

func (f folder) changeFrom(load func() (*Manifest, error), edit func(*Manifest) (string, error)) (done Committed, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	unlock, err := f.lock(ctx, writeLock)
	if err != nil {
		return done, err
	}
	defer unlock()
	m, err := load()
	if err != nil {
		return done, err
	}
	if _, err := f.own(indexFile); err != nil {
		return done, err
	}
	message, err := edit(m)
	if err != nil {
		return done, err
	}
	m.Root = f.root // the folder may have been copied or moved
	data, err := jsonx.Marshal(m, jsontext.WithIndent("  "))
	if len(data) >= maxManifest {
		err = op.Errorf(op.Invalid, "the manifest of %s would be over %d MiB, and is left as it was; go on in a new cell project", f.name, maxManifest>>20)
	} else if err == nil {
		err = f.write(manifestFile, append(data, '\n'))
	}
	if err == nil {
		err = f.write(indexFile, m.index())
	}
	if err == nil && message != "" {
		if err := f.commit(ctx, oneLine(message)); err != nil {
			done.GitError = err.Error()
		}
	}
	return done, err
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " ")
}

func (m *Manifest) index() []byte {
	escape := strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "]", `\]`, "`", "\\`", "*", `\*`)
	var page bytes.Buffer
	line := func(label, text string) {
		if text != "" {
			page.WriteString(label + escape.Replace(oneLine(text)) + "\n")
		}
	}
	line("# ", m.Name)
	for _, cell := range m.Cells {
		line("\n## ", cell.ID+" · "+cell.Title)
		line("\n- Status: ", cell.Status)
		if cell.IsFinal() {
			line("- Final: ", "yes")
		}
		line("- Script: ", cell.Script)
		for _, file := range cell.Artifacts {
			if inFigures(file) {
				line("- Figure: ", file)
			}
		}
		line("- Derived from: ", cell.Parent())
	}
	return page.Bytes()
}
