package editor

// A motion maps an offset to the one that a key leads to.
type motion func(e *Editor, offset int) int

func (e *Editor) moveTo(offset int, extend bool) {
	e.history.seal()
	if extend || e.Mode().isVisual() {
		e.place(e.anchor, offset)
	} else {
		e.place(offset, offset)
	}
}

// left and right leave a selection by its edge.
func (e *Editor) left(offset int) int {
	if e.anchor != e.cursor {
		return min(e.anchor, e.cursor)
	}
	return e.previous(offset)
}

func (e *Editor) right(offset int) int {
	if e.anchor != e.cursor {
		return max(e.anchor, e.cursor)
	}
	return e.next(offset)
}

// moveRows moves by screen rows, and reports false if there is no row that
// way. A selection grows to the edge of the text instead.
func (e *Editor) moveRows(count int, extend bool) bool {
	x, y := e.Cursor()
	if e.goal != noGoal {
		x = e.goal
	}
	target := min(max(y+count, 0), e.Height()-1)
	switch {
	case target != y:
		e.moveTo(e.offsetAt(x, target), extend)
		e.goal = x
	case !extend:
		return false
	case count < 0:
		e.moveTo(0, true)
	default:
		e.moveTo(len(e.text), true)
	}
	return true
}

// OnFirstRow reports whether the cursor is on the top screen row.
func (e *Editor) OnFirstRow() bool { return e.rowOf(e.cursor) == 0 }

// OnLastRow reports whether the cursor is on the bottom screen row.
func (e *Editor) OnLastRow() bool { return e.rowOf(e.cursor) == e.Height()-1 }

// Click puts the cursor at column x of row y, counted from the editor's top
// left corner. A point outside the text goes to the nearest place in it.
func (e *Editor) Click(x, y int) { e.SetOffset(e.offsetAt(x, y)) }

// Drag extends the selection to a point; it also serves for shift+click.
func (e *Editor) Drag(x, y int) { e.moveTo(e.offsetAt(x, y), true) }

// DoubleClick selects the word at a point.
func (e *Editor) DoubleClick(x, y int) { e.Select(e.wordAround(e.offsetAt(x, y))) }
