package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/tomlfile"
	"omicos/kernel"
	"omicos/record"
)

// ResolveInput asks for the lock of some packages. It installs nothing.
type ResolveInput struct {
	Requested []string `json:"requested"`
	// Add keeps what the selected venv was made for, or else what the project's lock was.
	Add            bool   `json:"add,omitzero"`
	WheelDirectory string `json:"wheelDirectory,omitempty"`
}

// CreateInput builds a venv. Without packages it is a bare one.
type CreateInput struct {
	OperationID string `json:"operationId"`
	Title       string `json:"title"`
	Lock
	WheelDirectory string `json:"wheelDirectory,omitempty"`
	// WriteLock makes this the project's lock, once the venv works.
	WriteLock bool `json:"writeLock,omitzero"`
}

// Title suggests a name for the lock's venv.
func (l Lock) Title() string {
	names := make([]string, len(l.Requested))
	for i, requirement := range l.Requested {
		names[i] = nameIn(requirement)
	}
	return human.Headline(cmp.Or(strings.Join(names, "+"), "venv"), 60)
}

func (s *Service) lockPath() string { return filepath.Join(s.host.Project.Root, LockFile) }

// checkOwnLock keeps a file that a person wrote from being replaced.
func (s *Service) checkOwnLock() error {
	data, err := os.ReadFile(s.lockPath())
	if errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(string(tomlfile.Clean(data)), formatNote+lockFormat+"\n") {
		return nil
	}
	return op.Errorf(op.Conflict, "%s was not written by this omicos, so it is left alone; rename it first", s.lockPath())
}

func (s *Service) resolve(call op.Call, in ResolveInput) (lock Lock, err error) {
	var earlier Lock
	if in.Add {
		if earlier, err = s.currentLock(); err != nil {
			return lock, err
		}
	}
	requested := earlier.Requested
	if len(requested) == 0 { // a lock from another tool does not say what it was for
		for _, pin := range earlier.Packages {
			requested = append(requested, pin.Name+"=="+pin.Version)
		}
	}
	requested = append(slices.DeleteFunc(requested, func(old string) bool {
		return slices.ContainsFunc(in.Requested, func(other string) bool { return nameIn(other) == nameIn(old) })
	}), in.Requested...)
	if len(requested) == 0 {
		return lock, nil
	}
	from, err := s.sourceFor(call, in.WheelDirectory)
	if err = cmp.Or(err, checkRequested(requested), s.checkOwnLock()); err != nil {
		return lock, err
	}
	base, _, err := launcher(call).BaseSpec(call, s.host.Project.Root)
	if err != nil {
		return lock, err
	}
	scratch, err := os.MkdirTemp(s.host.Project.Private(), resolvingPrefix)
	if err != nil {
		return lock, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	tool, err := newInstaller(call, newWorkshop(scratch, base.Env, io.Discard), base.Command[0])
	if err == nil {
		err = tool.use(from, os.Symlink)
	}
	if err == nil {
		lock, err = tool.resolve(call, requested, earlier)
	}
	lock.Requested, lock.Python = requested, tool.platform()
	return lock, from.explain(err)
}

const resolvingPrefix = "resolving-"

func (s *Service) currentLock() (Lock, error) {
	path := s.lockPath()
	if chosen, _ := s.history(pythonScope).Current(); chosen.EnvironmentID != "" {
		path = filepath.Join(string(s.venvs()), chosen.EnvironmentID, pinsFile)
	}
	lock, err := ReadLock(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = op.Errorf(op.NotFound, "there is no managed environment or %s to add to; begin with omicos env create", LockFile)
	}
	return lock, err
}

func (s *Service) create(call op.Call, in CreateInput) (Receipt, error) {
	var from source
	var base kernel.Spec
	var choice kernel.Choice
	prepare := func() (err error) {
		if !safepath.Exists(s.host.Project.Root) { // the install's folder would make it anew
			return op.Errorf(op.Conflict, "the project was moved or deleted; run this again where it is now")
		}
		var unfit, foreign error
		in.Lock, unfit = in.normal()
		if from, err = s.sourceFor(call, in.WheelDirectory); in.WriteLock {
			foreign = s.checkOwnLock()
		}
		if err = cmp.Or(record.CheckText("title", in.Title, 1, maxTitle), unfit, err, foreign); err == nil {
			base, choice, err = launcher(call).BaseSpec(call, s.host.Project.Root)
		}
		return err
	}
	return s.begin(s.venvs(), Receipt{OperationID: in.OperationID, Title: in.Title, State: Preparing}, in, prepare, func(ctx context.Context, j *job) error {
		j.Source, j.Base = from.name, choice.Selected.Target
		j.Base.Interpreter = base.Command[0]
		tool, err := newInstaller(ctx, newWorkshop(j.path(stagingFolder), base.Env, j.log), base.Command[0])
		if err != nil {
			return err
		}
		if err = from.explain(j.build(ctx, tool, from, in.Lock)); err != nil && in.Python != "" && in.Python != tool.platform() {
			err = fmt.Errorf("%w\nThe lock was made for Python %s, and this is %s; name a matching one with --python", err, in.Python, tool.platform())
		}
		if err == nil && in.WriteLock {
			err = cmp.Or(s.checkOwnLock(), context.Cause(ctx))
		}
		if err == nil && in.WriteLock {
			err = atomicfile.WriteBytes(s.lockPath(), []byte(in.Text()), 0o666)
		}
		return err
	})
}

func (j *job) build(ctx context.Context, tool installer, from source, lock Lock) error {
	if err := os.WriteFile(j.path(pinsFile), []byte(lock.Text()), 0o600); err != nil {
		return err
	}
	var python string
	preparing := []func() error{func() (err error) {
		python, err = tool.makeVenv(ctx, j.tree())
		return err
	}}
	verifying := []func() error{func() (err error) {
		if j.Installed, err = lock.compare(j.tree()); err == nil {
			_, err = j.takeInventory(ctx)
		}
		return err
	}}
	supplied := tool
	if len(lock.Packages) > 0 {
		j.Installer = tool.name()
		preparing = append(preparing, func() error { return supplied.use(from, lock.stager(ctx)) })
		verifying = slices.Insert(verifying, 0, func() error { return tool.call(ctx, python, "check") })
	}
	if err := together(preparing...); err != nil {
		return err
	}
	if len(lock.Packages) > 0 {
		for _, step := range []func() error{
			func() error { return j.enter(Installing) },
			func() error { return supplied.install(ctx, python, j.path(pinsFile)) },
			func() error { return j.enter(Verifying) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	if err := together(verifying...); err != nil {
		return err
	}
	j.Interpreter, j.PythonVersion = python, tool.base.Version
	return nil
}

// together does a few tasks at a time, and gives the error of the earliest in the list that failed.
func together(tasks ...func() error) error {
	var group errgroup.Group
	group.SetLimit(4)
	failures := make([]error, len(tasks))
	for i, task := range tasks {
		group.Go(func() error {
			failures[i] = task()
			return nil
		})
	}
	return cmp.Or(append(failures, group.Wait())...)
}

// stager copies the wheels of the lock's packages, and passes over a folder's others.
func (l Lock) stager(ctx context.Context) func(wheel, staged string) error {
	return func(wheel, staged string) error {
		name, _, _ := strings.Cut(filepath.Base(wheel), "-")
		if name = normalName(name); !slices.ContainsFunc(l.Packages, func(pin Package) bool { return pin.Name == name }) {
			return nil
		}
		file, err := os.Open(wheel)
		if err != nil {
			return err
		}
		return cmp.Or(create(staged, 0o600, file), file.Close(), context.Cause(ctx))
	}
}

// compare lists what a venv holds, which must be the pins and nothing else.
func (l Lock) compare(venv string) (map[string]string, error) {
	versions, _ := os.ReadDir(filepath.Join(venv, "lib"))
	info := kernel.Info{Language: kernel.Python}
	for _, version := range versions {
		info.Libraries = append(info.Libraries, filepath.Join(venv, "lib", version.Name(), "site-packages"))
	}
	installed := map[string]string{}
	for name, version := range info.Environment().Packages {
		if version != nil {
			installed[normalName(name)] = *version
		}
	}
	for _, pin := range l.Packages {
		if !strings.EqualFold(installed[pin.Name], pin.Version) {
			return installed, fmt.Errorf("%s is pinned at %s, but %s was installed", pin.Name, pin.Version, cmp.Or(installed[pin.Name], "none"))
		}
	}
	if len(installed) != len(l.Packages) {
		return installed, errors.New("a wheel brought a package that is not pinned")
	}
	return installed, nil
}
