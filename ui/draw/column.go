package draw

// Place is a row of an item in a Column.
type Place struct{ Item, Row int }

// Before reports whether p is above other.
func (p Place) Before(other Place) bool {
	return p.Item < other.Item || p.Item == other.Item && p.Row < other.Row
}

// Column scrolls through items of differing heights. It measures only those
// that it passes, so its cost does not grow with their number. A height may be zero.
type Column struct {
	Count  int
	Height func(item int) int
}

// Move returns the place some rows below p, or above it, stopping at the first row or just past the last.
func (c Column) Move(p Place, rows int) Place {
	if p.Item >= c.Count {
		p = Place{Item: c.Count}
	}
	for p.Row += rows; p.Row < 0 && p.Item > 0; {
		p.Item--
		p.Row += c.Height(p.Item)
	}
	for p.Row = max(p.Row, 0); p.Item < c.Count; p.Item++ {
		height := c.Height(p.Item)
		if p.Row < height {
			return p
		}
		p.Row -= height
	}
	return Place{Item: c.Count}
}

// Settle moves top up until at least that many rows follow it, if there are so many.
func (c Column) Settle(top Place, rows int) Place {
	return c.Move(c.Move(top, rows), -rows)
}

// Reveal moves the top of a window as little as will show an item's rows from one up to another, or the first of them.
func (c Column) Reveal(top Place, window, item, from, to int) Place {
	if lowest := c.Move(Place{item, to}, -window); top.Before(lowest) {
		top = lowest
	}
	if first := (Place{item, from}); first.Before(top) {
		top = first
	}
	return top
}
