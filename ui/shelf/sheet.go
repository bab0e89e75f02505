package shelf

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"omicos/figures/termgfx"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/theme"
	"omicos/ui/viewer"
)

// sheet is a page on screen, with its scrolling and its selected link.
type sheet struct {
	feed
	env  *pane.Env
	key  string
	load Loader
	page Page

	links []Row
	// link is the selected one, which counts only while it is in view.
	link, top, height int
	layout            layout
	// shown are the figures that Graphics holds, and refused why it does not hold one.
	shown   []viewer.Figure
	refused []error
}

func (s *sheet) keep() {
	if !s.due(s.env) {
		return
	}
	load := s.load
	refetch(s.env, &s.feed, func(r Reader) (Page, error) { return read(r, load) }, func(page Page) {
		links := page.links()
		if s.link < len(s.links) && (s.link >= len(links) || links[s.link].key() != s.links[s.link].key()) {
			s.link = max(0, find(links, s.links[s.link].key()))
		}
		s.page, s.links, s.layout.width = page, links, 0
		s.hold(page.figures())
	})
}

func read(r Reader, load Loader) (page Page, err error) {
	err = load(r, &page)
	page.dropBareHeadings()
	return page, err
}

func (s *sheet) figureKey(i int) string { return fmt.Sprintf("%p/%d", s, i) }

// hold leaves unchanged figures alone, since they would flicker.
func (s *sheet) hold(figures []viewer.Figure) {
	if slices.EqualFunc(s.shown, figures, func(a, b viewer.Figure) bool { return bytes.Equal(a.Data, b.Data) }) {
		return
	}
	for i := range s.shown {
		s.env.Graphics.Remove(s.figureKey(i))
	}
	s.shown, s.refused = figures, nil
	for i, figure := range figures {
		s.refused = append(s.refused, s.env.Graphics.Add(s.figureKey(i), termgfx.Image{Data: figure.Data}))
	}
}

func (s *sheet) close() {
	if s != nil {
		s.expire()
		s.hold(nil)
	}
}

func (s *sheet) inView(link int) bool {
	return link >= 0 && link < min(len(s.links), len(s.layout.links)) && s.layout.links[link] >= s.top && s.layout.links[link] < s.top+s.height
}

func (s *sheet) selected() Row {
	if !s.inView(s.link) {
		return Row{}
	}
	return s.links[s.link]
}

// step goes to the neighbouring link if that is in view, and otherwise scrolls towards it.
func (s *sheet) step(by int) {
	if !s.inView(s.link + by) {
		s.top += by
	}
	if s.inView(s.link + by) {
		s.link += by
	}
	s.scroll(0)
}

// scroll takes the selection along.
func (s *sheet) scroll(by int) {
	s.top = max(0, min(s.top+by, len(s.layout.rows)-s.height))
	if s.inView(s.link) {
		return
	}
	at, _ := slices.BinarySearch(s.layout.links, s.top)
	if at <= s.link {
		at, _ = slices.BinarySearch(s.layout.links, s.top+s.height)
		at--
	}
	if s.inView(at) {
		s.link = at
	}
}

func (s *sheet) draw(width, height int, active bool, follow func(Row)) draw.Block {
	s.keep()
	content := draw.Block{Rows: s.env.Banner(s.problem, width-2)}
	s.height = max(1, height-2-len(content.Rows))
	s.lay(width - 2)
	s.scroll(0)
	content.On(0, 0, width-2, height-2, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			s.scroll(3 * m.Steps)
		}
	})
	first := len(content.Rows) - s.top
	content.Add(s.layout.rows[s.top:min(len(s.layout.rows), s.top+s.height)]...)
	for i, row := range s.links {
		if !s.inView(i) {
			continue
		}
		y := first + s.layout.links[i]
		if active && i == s.link {
			content.Rows[y] = s.env.Paint(theme.Selected, draw.Pad(ansi.Strip(content.Rows[y]), width-2))
		}
		content.On(0, y, width-2, 1, func(m draw.Mouse) {
			switch m.Gesture {
			case draw.Wheel:
				s.scroll(3 * m.Steps)
			case draw.Click, draw.DoubleClick:
				s.link = i
				follow(row)
			}
		})
	}
	return s.box(width, height, active).Around(s.env.Theme, content)
}
