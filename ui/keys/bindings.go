package keys

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Bindings are the user's own keys, by scope and action. Each list replaces the default one.
type Bindings map[string]map[string][]string

// Apply returns scopes with the keys that work now: the user's, and while
// text is being typed only those that enter none.
func (b Bindings) Apply(scopes []Scope, typing bool) []Scope {
	scopes = slices.Clone(scopes)
	for i := range scopes {
		scope := &scopes[i]
		scope.Actions = slices.Clone(scope.Actions)
		for j := range scope.Actions {
			action := &scope.Actions[j]
			if own, ok := b[scope.Name][action.ID]; ok {
				action.Keys = own
			} else if own, ok := b[Common][action.Verb]; ok {
				action.Keys = own
			}
			if typing && slices.ContainsFunc(action.Keys, types) {
				action.Keys = slices.DeleteFunc(slices.Clone(action.Keys), types)
			}
		}
	}
	return scopes
}

// Check finds unknown names, misspelt keys, and keys that would mean two things at once. all is every scope.
func (b Bindings) Check(all []Scope) error {
	byName := map[string]Scope{}
	for _, scope := range all {
		byName[scope.Name] = scope
	}
	for _, name := range slices.Sorted(maps.Keys(b)) {
		scope, known := byName[name]
		if !known {
			return fmt.Errorf("there is no [ui.keys.%s]; the tables are %s", name, strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
		}
		for _, id := range slices.Sorted(maps.Keys(b[name])) {
			if !slices.ContainsFunc(scope.Actions, func(a Action) bool { return a.ID == id }) {
				return fmt.Errorf("ui.keys.%s.%s: there is no such action; docs/keys.md lists them", name, id)
			}
			for _, sequence := range b[name][id] {
				if err := check(sequence); err != nil {
					return fmt.Errorf("ui.keys.%s.%s: %w", name, id, err)
				}
			}
		}
	}
	bound := b.Apply(all, false)
	for i, scope := range all {
		together := slices.DeleteFunc(slices.Clone(bound), func(other Scope) bool {
			return !within(byName, scope.Name, other.Name) && !within(byName, other.Name, scope.Name)
		})
		for j, action := range scope.Actions {
			if err := checkClash(scope.Name, action, bound[i].Actions[j].Keys, together); err != nil {
				return err
			}
		}
	}
	return nil
}

func within(scopes map[string]Scope, inner, outer string) bool {
	return inner == outer || inner != "" && within(scopes, scopes[inner].Within, outer)
}

func checkClash(scope string, action Action, sequences []string, together []Scope) error {
	for _, sequence := range sequences {
		// Some defaults overlap on purpose, where the first to get the key passes it on.
		if slices.Contains(action.Keys, sequence) {
			continue
		}
		overlaps := func(key string) bool {
			return strings.HasPrefix(key+" ", sequence+" ") || strings.HasPrefix(sequence, key+" ")
		}
		for _, others := range together {
			for _, other := range others.Actions {
				same := others.Name == scope && other.ID == action.ID || action.Verb != "" && other.Verb == action.Verb
				if !same && slices.ContainsFunc(other.Keys, overlaps) {
					return fmt.Errorf("ui.keys.%s.%s: %q clashes with ui.keys.%s.%s; give that other keys, or []", scope, action.ID, sequence, others.Name, other.ID)
				}
			}
		}
	}
	return nil
}
