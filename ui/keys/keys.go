// Package keys declares what a user can do. Dispatch, the footer, help, the
// palette, rebinding and the key reference all read the same records.
package keys

import (
	"slices"
	"strings"
)

// Action is one thing that a user can do. Its texts are English, and translated when shown.
type Action struct {
	ID string
	// Keys are spelled as tea.Key.String does. A space separates two keys pressed in turn.
	Keys  []string
	Label string
	// Hint, if set, is the action's word in the footer.
	Hint string
	// Verb is the word of the Verb that it is, if any. Moves marks those that only move a selection.
	Verb  string
	Moves bool
	Run   func()
	// Disabled, if set, says why the action cannot run now, or nothing if it can.
	Disabled func() string
}

// Do declares an action.
func Do(id, label string, run func(), keys ...string) Action {
	return Action{ID: id, Label: label, Run: run, Keys: keys}
}

// On gives the action its keys.
func (a Action) On(keys ...string) Action {
	a.Keys = keys
	return a
}

// Hinted puts the action in the footer.
func (a Action) Hinted(hint string) Action {
	a.Hint = hint
	return a
}

// Unless disables the action whenever why gives a reason.
func (a Action) Unless(why func() string) Action {
	a.Disabled = why
	return a
}

// WhyNot is the reason that the action cannot run now, if there is one.
func (a Action) WhyNot() string {
	if a.Disabled == nil {
		return ""
	}
	return a.Disabled()
}

// Scope is the actions of one part of the screen.
type Scope struct {
	// Name is its table in the settings, under ui.keys.
	Name  string
	Title string
	// Within names the scope whose keys work too while this one's do.
	Within string
	// Eager actions get a key before a focused editor does.
	Eager   bool
	Actions []Action
}

// Find returns the action with an ID, which must be there.
func (s Scope) Find(id string) *Action {
	return &s.Actions[slices.IndexFunc(s.Actions, func(a Action) bool { return a.ID == id })]
}

// Match is what a key sequence means in some scopes.
type Match struct {
	// Action is the first one that can run, or else the first that cannot.
	Action *Action
	// Partial says that the sequence begins a longer one.
	Partial bool
}

// Lookup finds a key sequence in scopes, the earlier winning.
func Lookup(scopes []Scope, sequence string) (match Match) {
	for _, scope := range scopes {
		for i := range scope.Actions {
			action := &scope.Actions[i]
			if slices.Contains(action.Keys, sequence) {
				if action.WhyNot() == "" {
					return Match{Action: action}
				}
				if match.Action == nil {
					match.Action = action
				}
			}
			match.Partial = match.Partial || slices.ContainsFunc(action.Keys, func(key string) bool { return strings.HasPrefix(key, sequence+" ") })
		}
	}
	return match
}
