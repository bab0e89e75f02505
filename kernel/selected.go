package kernel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"omicos/internal/config"
	"omicos/kernel/selection"
)

// ErrBlocked means that what the owner selected cannot be used. Nothing else runs in its place.
var ErrBlocked = errors.New("the selected environment is blocked")

func blocked(chosen selection.Selection, reason error) error {
	command := map[selection.Scope]string{selection.Base: "omicos env python", selection.R: "omicos env --language r"}[chosen.Scope]
	if command == "" {
		command = "omicos env"
	}
	return fmt.Errorf("%w: %w; go back with %s rollback, or select another", ErrBlocked, reason, command)
}

// BaseSpec is the Python that managed venvs are built from: the one that the project would get without a selection of its own.
func (l Launcher) BaseSpec(ctx context.Context, dir string) (Spec, Choice, error) {
	l.baseOnly = true
	return l.Spec(ctx, Wish{Language: Python, Dir: dir})
}

// selected finds the selection that applies, if any. Flags and profiles come before
// the project's, which comes before settings files, which come before the base.
func (l Launcher) selected(wish Wish, setting config.Interpreter, env environ) (chosen selection.Selection, err error) {
	root := l.Settings.Project
	if root == "" || setting.Path != "" && filepath.Ext(setting.Origin) != ".toml" {
		return chosen, nil
	}
	if !l.baseOnly {
		if chosen, err = selection.Of(selection.Scope(wish.Language), root).Current(); err != nil || !chosen.None() {
			return chosen, err
		}
	}
	if wish.Language != Python || setting.Path != "" {
		return chosen, nil
	}
	if wish.Kernelspec != Python.DefaultKernelspec() { // a notebook's own kernel says more than the user's default
		folders, _ := env.jupyterFolders()
		if own, _ := findKernelspec(wish.Kernelspec, folders); own != nil {
			return chosen, nil
		}
	}
	return selection.Of(selection.Base, root).Current()
}

func (e environ) selectedChoice(wish Wish, chosen selection.Selection) (choice Choice, err error) {
	choice.Command = []string{chosen.Interpreter}
	if chosen.Kernelspec != "" {
		folders, _ := e.jupyterFolders()
		spec, _ := findKernelspec(chosen.Kernelspec, folders)
		if spec == nil {
			return choice, blocked(chosen, fmt.Errorf("the kernelspec %q is gone", chosen.Kernelspec))
		}
		choice = spec.choiceFor(wish)
	}
	choice.Origin, choice.Selected = fmt.Sprintf("the selection %q", chosen.Title), chosen
	if _, err := e.lookPath(choice.Command[0]); err != nil {
		return choice, blocked(chosen, err)
	}
	if trees := chosen.Trees; len(trees) > 0 {
		// -B does not reach child processes, and numba would cache inside the packages.
		choice.Command = slices.Insert(choice.Command, 1, "-I", "-B")
		choice.specEnv = map[string]string{"PYTHONDONTWRITEBYTECODE": "1"}
		if e["NUMBA_CACHE_DIR"] == "" {
			choice.specEnv["NUMBA_CACHE_DIR"] = trees[0].Folder + ".numba"
		}
	}
	return choice, nil
}

// Check says why the choice may not run. It reads files, and runs nothing.
func (c Choice) Check(ctx context.Context) error {
	if err := c.Selected.Check(ctx); err != nil && ctx.Err() == nil {
		return blocked(c.Selected, err)
	}
	return context.Cause(ctx)
}
