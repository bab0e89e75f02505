package memory

import (
	"reflect"

	"omicos/internal/op"
	"omicos/research/evidence"
	"omicos/research/review"
	"omicos/store"
)

const maxDepth = 24

// tree is the entries in one transaction, as one caller sees them.
type tree struct {
	tx      store.Tx
	visible func(*Entry) bool
	// known has the entries that were read, and those that are about to be stored.
	known map[string]*Entry
	// supported remembers whose pinned sources hold.
	supported map[string]bool
}

func newTree(tx store.Tx, call op.Call) *tree {
	return &tree{tx, visibleTo(call), map[string]*Entry{}, map[string]bool{}}
}

func (t *tree) get(id string) (*Entry, error) {
	if e := t.known[id]; e != nil {
		return e, nil
	}
	e, err := Kind.Get(t.tx, id)
	if err == nil {
		t.known[id] = e
	}
	return e, err
}

// named returns the entry that the caller names, perhaps by the start of its ID.
func (t *tree) named(id string) (*Entry, error) {
	e, err := t.get(Kind.Expand(t.tx, id))
	if err == nil && !t.visible(e) {
		return nil, notFound(id)
	}
	return e, err
}

func notFound(id string) error { return op.Errorf(op.NotFound, "there is no memory %q", id) }

// place checks an entry against what is above and below it, and completes its parent's ID.
func (t *tree) place(e *Entry, wasTopic bool) error {
	depth := 1
	if e.ParentID != "" {
		parent, err := t.named(e.ParentID)
		if err != nil {
			return err
		} else if err := parent.mayHold(e); err != nil {
			return err
		}
		e.ParentID = parent.ID
	}
	for id := e.ParentID; id != ""; depth++ {
		above, err := t.get(id)
		if err != nil {
			return err
		} else if id == e.ID {
			return op.Errorf(op.Invalid, "a topic cannot go under itself")
		}
		id = above.ParentID
	}
	if depth > maxDepth {
		return errTooDeep()
	} else if wasTopic {
		return t.holdChildren(e, maxDepth-depth)
	}
	return nil
}

func errTooDeep() error {
	return op.Errorf(op.Invalid, "memory can be at most %d levels deep", maxDepth)
}

func (e *Entry) mayHold(child *Entry) error {
	if e.Kind != Topic {
		return op.Errorf(op.Invalid, "only a topic can have entries under it, not the %s %q", e.Kind, e.Title)
	} else if e.Scope == Session && (child.Scope != Session || child.SessionID != e.SessionID) {
		return op.Errorf(op.Invalid, "all that is under the session's topic %q must be of that same session", e.Title)
	}
	return nil
}

func (t *tree) holdChildren(topic *Entry, levelsLeft int) error {
	children, err := Kind.Page(t.tx, store.Query[*Entry]{Limit: -1, Has: []string{store.Member("parentId", topic.ID)}})
	for i := 0; err == nil && i < len(children.Items); i++ {
		child := children.Items[i]
		if err = topic.mayHold(child); levelsLeft == 0 {
			return errTooDeep()
		} else if err == nil && child.Kind == Topic {
			err = t.holdChildren(child, levelsLeft-1)
		}
	}
	return err
}

// hindrance says what keeps an entry from being effective once it is confirmed, or is empty.
func (t *tree) hindrance(e *Entry) string {
	for id := e.ParentID; id != ""; {
		topic, err := t.get(id)
		if err != nil || topic.State != Confirmed {
			return "its topic " + evidence.ShortID(id) + " is not confirmed"
		}
		id = topic.ParentID
	}
	if id := t.brokenSource(e); id != "" {
		return "its source memory:" + evidence.ShortID(id) + " has changed, is withdrawn or is out of date itself"
	}
	return ""
}

// brokenSource is the ID of a pinned entry that no longer supports e.
func (t *tree) brokenSource(e *Entry) string {
	for _, pin := range e.Sources {
		if pin.Kind != "memory" {
			continue
		}
		source, err := t.get(pin.Ref)
		if err != nil || source.State == review.Withdrawn || !t.holds(pin, source, e) {
			return pin.Ref
		}
		supported, known := t.supported[source.ID]
		if !known {
			t.supported[source.ID] = false
			supported = t.brokenSource(source) == ""
			t.supported[source.ID] = supported
		}
		if !supported {
			return pin.Ref
		}
	}
	return ""
}

// holds reports whether a source says what it did when the entry pinned it. To be confirmed, moved, or retired by
// that very entry is no change.
func (t *tree) holds(pin Source, source, entry *Entry) bool {
	if source.Digest == pin.Digest {
		return true
	}
	pinned, err := Kind.GetRevision(t.tx, source.ID, pin.Revision)
	if err != nil || source.State == Proposed || source.State == Superseded && source.SupersededBy != entry.ID {
		return false
	}
	pinned.ParentID = source.ParentID
	return reflect.DeepEqual(pinned.Content, source.Content)
}
