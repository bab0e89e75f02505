package environment

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/kernel/selection"
	"omicos/store"
)

const (
	// MaxLog is how many characters of an install's log are shown.
	MaxLog       = 64_000
	recheckAfter = time.Minute
)

// StateInput asks for the Overview.
type StateInput struct {
	ID      string `json:"id,omitempty" jsonschema:"one install, with its packages and log"`
	History bool   `json:"history,omitzero" jsonschema:"a page of the earlier selections of each kind, in place of the installs"`
	Before  string `json:"before,omitempty" jsonschema:"the next of the page before"`
}

// Overview is what is installed and selected.
type Overview struct {
	Python Standing `json:"python"`
	R      Standing `json:"r"`
	Base   Standing `json:"base"`

	Environment  *Detail               `json:"environment,omitempty"`
	Environments []Receipt             `json:"environments,omitempty"`
	Runtimes     []Receipt             `json:"runtimes,omitempty"`
	History      []selection.Selection `json:"history,omitempty"`
	Next         string                `json:"next,omitempty"`
}

// Of is the standing of a scope.
func (o Overview) Of(scope selection.Scope) Standing {
	return map[selection.Scope]Standing{selection.Python: o.Python, selection.R: o.R, selection.Base: o.Base}[scope]
}

// Selects reports whether an install is the one that is selected.
func (o Overview) Selects(r Receipt) bool {
	return o.Python.Selection.EnvironmentID == r.ID || o.Base.Selection.RuntimeID == r.ID
}

// Standing is a selection and what comes of it.
type Standing struct {
	Selection selection.Selection `json:"selection"`
	// Current is the interpreters of the running kernels, and Next that of the next one, as Origin chose it.
	Current []string `json:"current,omitempty"`
	Next    string   `json:"next,omitempty"`
	Origin  string   `json:"origin,omitempty"`
	// Problem says why no kernel would start.
	Problem string `json:"problem,omitempty"`
}

// Outdated is the running interpreters that a restart would replace. python and python3 of one folder are the same.
func (s Standing) Outdated() []string {
	return slices.DeleteFunc(slices.Clone(s.Current), func(running string) bool { return filepath.Dir(running) == filepath.Dir(s.Next) })
}

// Detail is an install with the end of its log.
type Detail struct {
	Receipt
	Log string `json:"log"`
}

func (s *Service) detail(name string) (Detail, error) {
	r, err := s.find(name)
	if err != nil {
		return Detail{}, err
	}
	log, _ := os.ReadFile(r.path(logFile))
	return Detail{r, human.Last(human.Text(string(log)), MaxLog)}, nil
}

// check is the last look at the files of a selection.
type check struct {
	interpreter string
	revision    int
	at          time.Time
	err         error
}

func (s *Service) standing(call op.Call, scope selection.Scope, recent time.Duration) (now Standing) {
	var err error
	if now.Selection, err = s.history(scope).Current(); scope == selection.Base {
		if now.Next = now.Selection.Interpreter; err != nil {
			now.Problem = err.Error()
		}
		return now
	}
	for _, k := range s.host.Executions.Kernels(call.Caller).Kernels {
		if string(k.Language) == string(scope) && k.Executable != "" && !slices.Contains(now.Current, k.Executable) {
			now.Current = append(now.Current, k.Executable)
		}
	}
	choice, err := launcher(call).Choose(kernel.Wish{Language: kernel.Language(scope)})
	if err == nil {
		now.Next, now.Origin = choice.Command[0], choice.Origin
		stored, _ := s.checks.Load(scope)
		last, _ := stored.(check)
		if last.interpreter != now.Next || last.revision != choice.Selected.Revision || time.Since(last.at) >= recent {
			if last = (check{now.Next, choice.Selected.Revision, time.Now(), choice.Check(call)}); call.Err() == nil {
				s.checks.Store(scope, last)
			}
		}
		err = last.err
	}
	if err != nil {
		now.Problem = err.Error()
	}
	return now
}

func (s *Service) overview(call op.Call, in StateInput, recent time.Duration) (Overview, error) {
	o := Overview{Python: s.standing(call, selection.Python, recent), R: s.standing(call, selection.R, recent), Base: s.standing(call, selection.Base, recent)}
	// A cursor is a time, since three histories share a page.
	before, err := strconv.ParseInt(in.Before, 10, 64)
	if in.Before != "" && err != nil {
		return o, op.Errorf(op.Invalid, "before must be the next of an earlier page")
	}
	switch {
	case in.ID != "":
		detail, err := s.detail(in.ID)
		o.Environment = &detail
		return o, err
	case in.History:
		for _, latest := range []selection.Selection{o.Python.Selection, o.R.Selection, o.Base.Selection} {
			for revision := latest.Revision; revision > 0; revision-- {
				if earlier, err := s.history(latest.Scope).Get(revision); err == nil {
					o.History = append(o.History, earlier)
				}
			}
		}
		slices.SortFunc(o.History, func(a, b selection.Selection) int { return b.At.Compare(a.At) })
		o.History, o.Next = page(o.History, before, func(chosen selection.Selection) time.Time { return chosen.At })
	default:
		o.Environments, o.Next = page(s.venvs().all(), before, func(r Receipt) time.Time { return r.CreatedAt })
		for i := range o.Environments {
			o.Environments[i].Installed = nil
		}
		o.Runtimes = bases().all()
	}
	return o, nil
}

func page[T any](newestFirst []T, before int64, at func(T) time.Time) (items []T, next string) {
	items = slices.DeleteFunc(newestFirst, func(item T) bool { return before != 0 && at(item).UnixNano() >= before })
	if len(items) <= store.PageSize {
		return items, ""
	}
	return items[:store.PageSize], strconv.FormatInt(at(items[store.PageSize-1]).UnixNano(), 10)
}
