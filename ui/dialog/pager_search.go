package dialog

import (
	"strings"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

func (p *Pager) searchScope() keys.Scope {
	return keys.Scope{Name: "pager-search", Title: "Searching in the pager", Actions: []keys.Action{
		keys.Do("accept", "Search", p.search, "enter").Hinted("search"),
		keys.Do("close", "Close", func() { p.field = nil }, "esc", "ctrl+c").Hinted("cancel"),
	}}
}

func (p *Pager) noSearch() string {
	return p.env.Because(p.query == (editor.Query{}), "Search for something first.")
}

func (p *Pager) search() {
	p.query, p.field, p.found = editor.NewQuery(p.field.Text()), nil, p.top.Item-1
	if p.noSearch() == "" {
		p.find(1)
	}
}

// find goes to the next line with a match, around the end if need be.
func (p *Pager) find(direction int) {
	lines, query, from := p.lines, p.query, p.found
	pane.Go(p.env, func() (int, error) {
		for step := 1; step <= len(lines); step++ {
			line := (from + direction*step + 2*len(lines)) % len(lines)
			if query.Matches(human.Text(lines[line])) != nil {
				return line, nil
			}
		}
		return -1, nil
	}, func(line int, _ error) {
		if line < 0 {
			p.env.Warn("Nothing matches.")
			return
		}
		p.found, p.top = line, draw.Place{Item: line}
		start := query.Matches(human.Text(lines[line]))[0].Start
		p.scroll(start/max(p.width, 1) - p.height/3)
	})
}

// highlight marks a line's matches, in place of its own colours.
func (p *Pager) highlight(line string) string {
	if p.query == (editor.Query{}) {
		return line
	}
	plain := human.Text(line)
	matches := p.query.Matches(plain)
	if matches == nil {
		return line
	}
	var marked strings.Builder
	end := 0
	for _, match := range matches {
		marked.WriteString(plain[end:match.Start] + p.env.Paint(theme.Matched, plain[match.Start:match.End]))
		end = match.End
	}
	return marked.String() + plain[end:]
}
