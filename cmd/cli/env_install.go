package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/environment"
	"omicos/internal/human"
	"omicos/internal/safepath"
)

// installFlags are those of the commands that install.
type installFlags struct {
	yes, use                   bool
	operationID, title, wheels string
}

func (f *installFlags) addTo(command *cobra.Command, venv bool) *cobra.Command {
	flags := command.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "approve without being asked")
	flags.BoolVar(&f.use, "use", false, "select it once it is ready")
	flags.StringVar(&f.operationID, "operation-id", "", "name this install, so that a retry with the same `ID` does not repeat it")
	if venv {
		flags.StringVar(&f.title, "name", "", "call the environment `NAME`")
		flags.StringVar(&f.wheels, "wheels", "", "use no network, only the wheels in this `DIR` of the project")
	}
	return command
}

func (f *installFlags) approve(question string) error {
	if f.operationID = cmp.Or(f.operationID, uuid.NewString()); f.yes {
		return nil
	}
	approved, err := confirm(question)
	if err == nil && !approved {
		err = errors.New("nothing was installed")
	}
	return err
}

// wheelsIn gives the folder as the project sees it.
func (f *installFlags) wheelsIn(root string) string {
	if f.wheels == "" {
		return ""
	}
	folder, _ := filepath.Abs(f.wheels)
	folder, _ = safepath.Real(folder)
	if relative, inside := safepath.Within(root, folder); inside {
		return cmp.Or(relative, ".")
	}
	return f.wheels
}

func newEnvCreate(app *app, add bool) *cobra.Command {
	var f installFlags
	command := &cobra.Command{
		Use: "create [PACKAGE...]", Short: "Make a hash-pinned environment from package names",
		Long: "Resolve the packages, show the lock for your approval, install from it, and write it to\n" + environment.LockFile +
			". It uses uv if that is on PATH, and else pip. Only wheels are installed.\n\n" +
			"A hash shows which bytes were installed, not that they are safe.",
		Example: "  omicos env create --use scanpy omicverse\n  omicos env create 'scanpy[leiden]>=1.10' --name qc",
	}
	if add {
		command = &cobra.Command{
			Use: "add PACKAGE...", Short: "Make a new environment with more packages",
			Long:    "Like create, for the packages of the selected environment, or else of " + environment.LockFile + ", and these.\nThe earlier environment stays as it is.",
			Example: "  omicos env add --use harmonypy", Args: cobra.MinimumNArgs(1),
		}
	}
	return f.addTo(envCommand(app, command, func(s envSession, packages []string) error {
		if len(packages) > 0 {
			note("resolving %s", strings.Join(packages, " "))
		}
		lock, err := environment.OpResolve.Call(s, s, environment.ResolveInput{Requested: packages, Add: add, WheelDirectory: f.wheelsIn(s.root)})
		if err != nil {
			return err
		}
		return f.build(s, lock, len(packages) > 0)
	}), true)
}

func newEnvRebuild(app *app) *cobra.Command {
	var f installFlags
	return f.addTo(envCommand(app, &cobra.Command{
		Use: "rebuild [FILE]", Short: "Make the environment that a lock describes",
		Long:    "Install exactly what " + environment.LockFile + " pins, or another requirements file in which every package\nhas a version and hashes. Nothing is resolved.",
		Example: "  omicos env rebuild --use\n  omicos env rebuild requirements.txt --wheels wheels/", Args: cobra.MaximumNArgs(1),
	}, func(s envSession, arguments []string) error {
		lock, err := environment.ReadLock(append(arguments, filepath.Join(s.root, environment.LockFile))[0])
		if err != nil {
			return err
		}
		return f.build(s, lock, false)
	}), true)
}

func (f *installFlags) build(s envSession, lock environment.Lock, write bool) error {
	for _, line := range lock.Summary() {
		say(os.Stderr, "  %s", line)
	}
	question := "Install " + human.Count(len(lock.Packages), "package")
	if earlier, err := environment.ReadLock(filepath.Join(s.root, environment.LockFile)); write && err == nil {
		question += " and replace " + environment.LockFile + ", which is for " + human.Headline(strings.Join(earlier.Requested, " "), 80)
	} else if write {
		question += " and write " + environment.LockFile
	}
	if err := f.approve(question + "? Their code will run with your permissions."); err != nil {
		return err
	}
	begun, err := environment.OpCreate.Call(s, s, environment.CreateInput{
		OperationID: f.operationID, Title: cmp.Or(f.title, lock.Title()), Lock: lock, WheelDirectory: f.wheelsIn(s.root), WriteLock: write,
	})
	if err != nil {
		return err
	}
	return f.follow(s, begun, "omicos env use")
}

func newEnvPythonInstall(app *app) *cobra.Command {
	var f installFlags
	var archive string
	command := envCommand(app, &cobra.Command{
		Use: "install [DESCRIPTOR]", Short: "Install a verified base Python, without root",
		Long:    "Download the built-in pin, or what a descriptor file names, check its hash, unpack it into\nyour own state folder and try it. docs/environments.md describes the file.",
		Example: "  omicos env python install --use\n  omicos env python install --archive ~/cpython.tar.gz\n  omicos env python install site-python.toml",
		Args:    cobra.MaximumNArgs(1),
	}, func(s envSession, arguments []string) error {
		spec, err := environment.LoadDescriptor(append(arguments, "")[0], archive)
		if err != nil {
			return err
		}
		_ = printFacts(os.Stderr, spec.Facts())
		if err := f.approve("Install this Python, and run it with your permissions?"); err != nil {
			return err
		}
		begun, err := environment.OpInstallBase.Call(s, s, environment.BaseInput{OperationID: f.operationID, Spec: spec})
		if err != nil {
			return err
		}
		return f.follow(s, begun, "omicos env python use")
	})
	command.Flags().StringVar(&archive, "archive", "", "use no network, but this copy of the archive (`FILE`)")
	return f.addTo(command, false)
}

// follow shows an install until it ends. Ctrl+C cancels it; a lost terminal does not.
func (f *installFlags) follow(s envSession, begun environment.Receipt, useCommand string) (err error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	id, shown, now := environment.ID{Name: begun.ID}, environment.Detail{}, environment.Detail{Receipt: begun}
	for ; now.State.Active() && err == nil; now, err = environment.OpGet.Call(s, s, id) {
		if more, grew := strings.CutPrefix(now.Log, shown.Log); grew {
			fmt.Fprint(os.Stderr, more)
		}
		if now.State != shown.State {
			note("%s", now.State)
		}
		shown = now
		select {
		case <-interrupts:
			_, _ = environment.OpCancel.Call(s, s, id)
		case <-time.After(50 * time.Millisecond):
		}
	}
	switch {
	case err != nil:
		return err
	case now.State != environment.Ready:
		return fmt.Errorf("%s\nThe install %s, and nothing else has changed. Delete its files with: omicos env clean %s", cmp.Or(now.Error, "stopped"), installVerb(now.State), now.ID)
	}
	err = printResult(s.asJSON, printInstallState)(now.Receipt, nil)
	if !f.use {
		note("select it with: %s %s", useCommand, now.ID)
	} else if err == nil {
		_, err = s.choose(now.Scope(), now.ID)
	}
	return err
}
