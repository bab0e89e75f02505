package draw

import (
	"github.com/charmbracelet/x/ansi"

	"omicos/ui/theme"
)

// List is the selection and scrolling of a column of one-row items.
type List struct {
	Index int
	// Pick, if set, gets a click on an item once that is selected.
	Pick func()

	count, top, height int
}

// SetCount says how many items there are.
func (l *List) SetCount(count int) {
	l.count = count
	l.Move(0)
}

// Move moves the selection, as far as there are items.
func (l *List) Move(by int) { l.Index = max(0, min(l.Index+by, l.count-1)) }

// Page moves the selection by screens.
func (l *List) Page(by int) { l.Move(by * max(1, l.height-1)) }

// Draw shows the items around the selection, which is marked if the list is active.
func (l *List) Draw(styles *theme.Theme, width, height int, active bool, item func(i, width int) string) (b Block) {
	l.height = height
	l.top = max(0, min(l.top, l.Index, l.count-height), l.Index-height+1)
	for i := l.top; i < min(l.count, l.top+height); i++ {
		row := " " + Pad(item(i, width-2), width-2) + " "
		if active && i == l.Index {
			row = styles.Pen(theme.Selected).Paint(ansi.Strip(row))
		}
		b.Add(row)
	}
	b.On(0, 0, width, len(b.Rows), l.mouse)
	return b
}

func (l *List) mouse(m Mouse) {
	switch m.Gesture {
	case Wheel:
		l.Move(m.Steps)
	case Click, DoubleClick:
		if l.Move(l.top + m.Y - l.Index); l.Pick != nil {
			l.Pick()
		}
	}
}
