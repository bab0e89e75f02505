package environment

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
)

// Change is a fact or a package that differs. An empty side lacks it.
type Change struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Diff compares the environments of two receipts, each of an execution or of a venv's install.
func Diff(ctx context.Context, client op.Client, first, second string) ([]Change, error) {
	a, err := environmentOf(ctx, client, first)
	if err != nil {
		return nil, err
	}
	b, err := environmentOf(ctx, client, second)
	if err != nil {
		return nil, err
	}
	changes := []Change{
		{"(language)", a.Language.Title() + " " + a.Version, b.Language.Title() + " " + b.Version},
		{"(interpreter)", a.Executable, b.Executable},
	}
	if a.Platform != "" && b.Platform != "" {
		changes = append(changes, Change{"(platform)", a.Platform, b.Platform})
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.Packages)), maps.Keys(b.Packages))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		changes = append(changes, Change{name, *cmp.Or(a.Packages[name], new("")), *cmp.Or(b.Packages[name], new(""))})
	}
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Before == change.After }), nil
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
