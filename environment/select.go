package environment

import (
	"errors"
	"path/filepath"
	"slices"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/kernel/selection"
	"omicos/store"
)

const pythonScope = selection.Python

// SelectInput chooses what later kernels start from.
type SelectInput struct {
	OperationID string          `json:"operationId"`
	Scope       selection.Scope `json:"scope"`
	// Revision is that of the selection which the owner saw.
	Revision int `json:"revision"`
	// Target is an install's ID or title, the name of something found, or an absolute path. Empty rolls back.
	Target string `json:"target"`
	// Kernelspec makes Target the name of one.
	Kernelspec bool `json:"kernelspec,omitzero"`
}

func (s *Service) history(scope selection.Scope) selection.History {
	return selection.Of(scope, s.host.Project.Root)
}

func (s *Service) choose(call op.Call, in SelectInput) (next selection.Selection, err error) {
	if !slices.Contains([]selection.Scope{selection.Base, selection.Python, selection.R}, in.Scope) {
		return next, op.Errorf(op.Invalid, "a selection is of python, r or base, not %q", in.Scope)
	}
	if err := store.CheckOperationID(in.OperationID, 150); err != nil {
		return next, err
	}
	history := s.history(in.Scope)
	current, err := history.Current()
	if err != nil && !errors.Is(err, selection.ErrMoved) && (in.Target != "" || current.Revision == 0) { // a rollback gets past a damaged one
		return next, err
	}
	next = selection.Selection{Revision: current.Revision + 1, OperationID: in.OperationID, Request: store.Hash(jsonx.Raw(in))}
	for revision := current.Revision; revision > 0; revision-- {
		if earlier, _ := history.Get(revision); earlier.Request == next.Request {
			return earlier, nil
		} else if earlier.OperationID == in.OperationID {
			return next, op.Errorf(op.Conflict, "the operation ID %s was used for another selection", in.OperationID)
		}
	}
	if in.Revision != current.Revision {
		return next, store.StaleRevision("selection", in.Revision, current.Revision)
	}
	if in.Target != "" {
		if next.Target, err = s.target(call, in); err != nil {
			return next, err
		}
		if err := next.Check(call); err != nil {
			return next, op.Errorf(op.Damaged, "%s cannot be selected: %v", next.Title, err)
		}
	}
	return history.Add(next)
}

func (s *Service) target(call op.Call, in SelectInput) (selection.Target, error) {
	var managed []Receipt
	if in.Scope == selection.Base {
		managed = bases().all()
	} else if in.Scope == selection.Python && !in.Kernelspec {
		managed = s.venvs().all()
	}
	r, err := named(managed, in.Target)
	if at := slices.IndexFunc(managed, func(r Receipt) bool { return r.Interpreter == in.Target || r.tree() == in.Target }); at >= 0 {
		r, err = managed[at], nil
	}
	switch {
	case err == nil && r.State != Ready:
		return selection.Target{}, op.Errorf(op.Invalid, "%s is %s, and only one that is ready can be selected", r.Title, r.State)
	case err == nil && !safepath.Exists(r.Interpreter):
		return selection.Target{}, op.Errorf(op.Damaged, "%s cannot be selected: it has been moved, or its base Python is gone; make it anew with omicos env rebuild", r.Title)
	case op.CodeOf(err) != op.NotFound || in.Scope == selection.Base:
		return r.target(), err
	}
	language := kernel.Language(in.Scope)
	var found []kernel.Installation
	if filepath.IsAbs(in.Target) {
		if one, ok := kernel.InstallationAt(in.Target, language); ok {
			found = append(found, one)
		}
	} else {
		found = slices.DeleteFunc(launcher(call).Installations(s.host.Project.Root), func(one kernel.Installation) bool {
			return one.Name != in.Target || one.Language != language || in.Kernelspec && one.Kind != "kernelspec"
		})
	}
	// An environment often has a kernelspec of the same name, which comes last.
	switch {
	case len(found) == 0:
		return selection.Target{}, op.Errorf(op.NotFound, "there is no %s environment %q; omicos env lists those found, and a path names any other", language.Title(), in.Target)
	case len(found) > 1 && found[1].Kind != "kernelspec":
		return selection.Target{}, op.Errorf(op.Invalid, "%q is both %s and %s; give the path", in.Target, found[0].Interpreter, found[1].Interpreter)
	case found[0].Kind == "kernelspec":
		return selection.Target{Title: found[0].Name, Kernelspec: found[0].Name}, nil
	}
	return selection.Target{Title: found[0].Name, Interpreter: found[0].Interpreter}, nil
}
