package editor

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"
)

// A Keymap binds keys to actions. It never changes, so editors can share it.
type Keymap struct {
	actions     []Action
	byID, byKey map[string]*Action
}

var defaultKeymap = sync.OnceValue(func() *Keymap {
	keymap, _ := NewKeymap(nil) // only rebinding can fail
	return keymap
})

// NewKeymap returns the default keys, with those of some actions replaced.
// The map goes from an action's ID to all its keys; no keys unbinds it. A key
// that is given here is taken from the action that had it by default.
func NewKeymap(rebound map[string][]string) (*Keymap, error) {
	k := &Keymap{actions: defaultActions(), byID: map[string]*Action{}, byKey: map[string]*Action{}}
	for i := range k.actions {
		k.byID[k.actions[i].ID] = &k.actions[i]
	}
	for _, id := range slices.Sorted(maps.Keys(rebound)) {
		if err := k.rebind(id, rebound[id]); err != nil {
			return nil, err
		}
	}
	for _, action := range k.byID {
		action.Keys = slices.DeleteFunc(action.Keys, func(key string) bool {
			return k.byKey[key] != nil && k.byKey[key] != action
		})
		for _, key := range action.Keys {
			k.byKey[key] = action
		}
	}
	return k, nil
}

func (k *Keymap) rebind(id string, keys []string) error {
	action := k.byID[id]
	if action == nil {
		return fmt.Errorf("unknown editor action %q; the actions are %v", id, slices.Sorted(maps.Keys(k.byID)))
	}
	for _, key := range keys {
		if other := k.byKey[key]; other != nil && other != action {
			return fmt.Errorf("key %q is bound to both %q and %q", key, other.ID, id)
		}
		if utf8.RuneCountInString(key) <= 1 || key == "space" {
			return fmt.Errorf("key %q of %q is needed for typing; add ctrl+ or alt+", key, id)
		}
		k.byKey[key] = action
	}
	action.Keys = slices.Clone(keys)
	return nil
}

// Actions lists every action with its keys, in the order for a help screen.
func (k *Keymap) Actions() []Action { return slices.Clone(k.actions) }
