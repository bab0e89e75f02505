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
		together := slices.DeleteFunc(b.Apply(all, false), func(other Scope) bool {
			return !within(byName, name, other.Name) && !within(byName, other.Name, name)
		})
		for _, id := range slices.Sorted(maps.Keys(b[name])) {
			if err := checkAction(scope, id, b[name][id], together); err != nil {
				return fmt.Errorf("ui.keys.%s.%s: %w", name, id, err)
			}
		}
	}
	return nil
}

func within(scopes map[string]Scope, inner, outer string) bool {
	return inner == outer || inner != "" && within(scopes, scopes[inner].Within, outer)
}

func checkAction(scope Scope, id string, sequences []string, together []Scope) error {
	at := slices.IndexFunc(scope.Actions, func(a Action) bool { return a.ID == id })
	if at < 0 {
		return fmt.Errorf("there is no such action; docs/keys.md lists them")
	}
	for _, sequence := range sequences {
		if err := check(sequence); err != nil {
			return err
		}
		// Some defaults overlap on purpose, where the first to get the key passes it on.
		if slices.Contains(scope.Actions[at].Keys, sequence) {
			continue
		}
		overlaps := func(key string) bool {
			return strings.HasPrefix(key+" ", sequence+" ") || strings.HasPrefix(sequence, key+" ")
		}
		for _, other := range together {
			for _, action := range other.Actions {
				if (other.Name != scope.Name || action.ID != id) && slices.ContainsFunc(action.Keys, overlaps) {
					return fmt.Errorf("%q clashes with ui.keys.%s.%s; give that other keys, or []", sequence, other.Name, action.ID)
				}
			}
		}
	}
	return nil
}
