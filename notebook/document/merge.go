package document

import "slices"

// Merge combines two lists of cells that both began as base. Where both changed
// the same thing in a cell, it keeps mine, and reports theirs by ID: nil if they
// deleted it. A cell that one side deleted and the other changed is kept.
func Merge(base, mine, theirs []Cell) (merged []Cell, conflicts map[string]*Cell) {
	was, my, their := ByID(base), ByID(mine), ByID(theirs)
	kept, conflicts := map[string]Cell{}, map[string]*Cell{}
	for _, cell := range slices.Concat(mine, theirs) {
		id := cell.ID
		old, existed := was[id]
		m, inMine := my[id]
		t, inTheirs := their[id]
		switch {
		case inMine && inTheirs:
			var clean bool
			if kept[id], clean = mergeCell(old, m, t); !clean {
				conflicts[id] = &t
			}
		case !existed:
			kept[id] = cell
		case !cell.Equal(old):
			if kept[id] = cell; inMine {
				conflicts[id] = nil
			}
		}
	}
	leader, follower := theirs, mine
	if !slices.Equal(orderOf(base, my), orderOf(mine, was)) {
		leader, follower = mine, theirs
	}
	for _, id := range weave(orderOf(leader, kept), orderOf(follower, kept)) {
		merged = append(merged, kept[id])
	}
	return merged, conflicts
}

// ByID indexes cells.
func ByID(cells []Cell) map[string]Cell {
	index := make(map[string]Cell, len(cells))
	for _, cell := range cells {
		index[cell.ID] = cell
	}
	return index
}

func mergeCell(base, mine, theirs Cell) (merged Cell, clean bool) {
	merged, clean = mine, true
	takeTheirs := func(equal func(a, b Cell) bool) bool {
		clean = clean && (equal(base, mine) || equal(base, theirs) || equal(mine, theirs))
		return equal(base, mine)
	}
	if takeTheirs(func(a, b Cell) bool { return a.Source == b.Source }) {
		merged.Source = theirs.Source
	}
	if takeTheirs(func(a, b Cell) bool { return a.Kind == b.Kind }) {
		merged.Kind = theirs.Kind
	}
	if takeTheirs(func(a, b Cell) bool { return slices.Equal(a.Tags, b.Tags) }) {
		merged.Tags = theirs.Tags
	}
	return merged, clean
}

// orderOf lists the IDs of those cells that are also among others.
func orderOf(cells []Cell, others map[string]Cell) (ids []string) {
	for _, cell := range cells {
		if _, ok := others[cell.ID]; ok {
			ids = append(ids, cell.ID)
		}
	}
	return ids
}

// weave keeps the leader's order, and puts each ID that only the follower has after the one that it follows there.
func weave(leader, follower []string) []string {
	led := map[string]bool{}
	for _, id := range leader {
		led[id] = true
	}
	after, anchor := map[string][]string{}, ""
	for _, id := range follower {
		if led[id] {
			anchor = id
		} else {
			after[anchor] = append(after[anchor], id)
		}
	}
	woven := after[""]
	for _, id := range leader {
		woven = append(append(woven, id), after[id]...)
	}
	return woven
}
