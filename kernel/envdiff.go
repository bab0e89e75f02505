package kernel

import (
	"cmp"
	"maps"
	"slices"
)

// Change is a fact or a package in which two environments differ. An empty side lacks it.
type Change struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func (c Change) String() string {
	return c.Name + " " + cmp.Or(c.Before, "absent") + " → " + cmp.Or(c.After, "absent")
}

// Changes lists how a later environment differs. A platform that either does not know is no difference.
func (e Environment) Changes(later Environment) []Change {
	changes := []Change{
		{"(language)", e.Language.Title() + " " + e.Version, later.Language.Title() + " " + later.Version},
		{"(interpreter)", e.Executable, later.Executable},
		{"(platform)", cmp.Or(e.Platform, later.Platform), cmp.Or(later.Platform, e.Platform)},
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.Packages)), maps.Keys(later.Packages))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		changes = append(changes, Change{name, *cmp.Or(e.Packages[name], new("")), *cmp.Or(later.Packages[name], new(""))})
	}
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Before == change.After })
}
