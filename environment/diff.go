package environment

import (
	"context"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
)

// Diff compares the environments of two receipts, each of an execution or of a venv's install.
func Diff(ctx context.Context, client op.Client, first, second string) ([]kernel.Change, error) {
	a, err := environmentOf(ctx, client, first)
	if err != nil {
		return nil, err
	}
	b, err := environmentOf(ctx, client, second)
	if err != nil {
		return nil, err
	}
	return a.Changes(*b), nil
}

func environmentOf(ctx context.Context, client op.Client, id string) (*kernel.Environment, error) {
	receipt, err := execution.OpGet.Call(ctx, client, execution.ID{ID: id})
	if err == nil && receipt.Environment == nil {
		err = op.Errorf(op.Invalid, "the execution %s never began, so it has no environment", id)
	}
	if op.CodeOf(err) != op.NotFound {
		return receipt.Environment, err
	}
	install, err := OpGet.Call(ctx, client, ID{id})
	if op.CodeOf(err) == op.NotFound {
		err = op.Errorf(op.NotFound, "%q is no execution and no install; omicos history and omicos env list them", id)
	} else if err == nil && install.Interpreter == "" {
		err = op.Errorf(op.Invalid, "%s was never installed whole", install.Title)
	}
	found := &kernel.Environment{Language: kernel.Python, Version: install.PythonVersion, Executable: install.Interpreter, Packages: map[string]*string{}}
	for name, version := range install.Installed {
		found.Packages[name] = &version
	}
	return found, err
}
