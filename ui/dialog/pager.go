package dialog

import (
	"fmt"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Pager shows text of any length, of which it lays out only what is in view.
type Pager struct {
	// Accept, if set, is what enter does, and AcceptHint its word in the footer.
	Accept     func()
	AcceptHint string

	env           *pane.Env
	title         string
	lines         []string
	fit           func(width int) []string
	top           draw.Place
	width, height int
	// fitted is the screen's width when fit was last called. whole says that all of the text is in view.
	fitted int
	whole  bool

	field *editor.Editor // while a search is being typed
	query editor.Query
	found int // the line of the last match
}

// Lines prepares text for a Pager. It keeps colours, and breaks lines that would be slow to lay out.
func Lines(text string) (lines []string) {
	const longest = 16 << 10
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		for len(line) > longest {
			end := longest
			for end > longest-utf8.UTFMax && !utf8.RuneStart(line[end]) {
				end--
			}
			lines, line = append(lines, line[:end]), line[end:]
		}
		lines = append(lines, line)
	}
	return lines
}

// Page opens a Pager on lines, which need not be safe.
func Page(env *pane.Env, title string, lines []string) *Pager {
	p := &Pager{env: env, title: title, lines: lines, found: -1}
	env.Open(p)
	return p
}

// PageFitted opens a Pager on lines that are laid out anew for each width.
func PageFitted(env *pane.Env, title string, fit func(width int) []string) *Pager {
	p := Page(env, title, nil)
	p.fit = fit
	return p
}

func (p *Pager) scope() keys.Scope {
	moves := keys.Reading(p.scroll, func(by int) { p.scroll(by * max(1, p.height-1)) }, func(edge int) { p.top = draw.Place{Item: max(0, edge*len(p.lines))} })
	scope := keys.Scope{Name: "pager", Title: "The pager", Actions: append([]keys.Action{
		keys.Do("accept", "Accept", func() { p.env.Close(p); p.Accept() }, "enter").Hinted(p.AcceptHint).Unless(p.nothingToAccept),
		keys.Search.Do("Search", func() { p.field = p.env.NewField("", "") }),
		keys.Do("next", "Next match", func() { p.find(1) }, "n").Hinted("next").Unless(p.noSearch),
		keys.Do("previous", "Previous match", func() { p.find(-1) }, "N").Hinted("previous").Unless(p.noSearch),
		keys.Copy.Do("Copy all of the text", p.copy),
	}, append(moves, Dismiss(p.env, p, "close"))...)}
	if scope.Find("search").Hint = ""; !p.whole {
		scope.Find("search").Hint, scope.Find("page-down").Hint, scope.Find("end").Hint = "search", "page", "end"
	}
	return scope
}

func (p *Pager) nothingToAccept() string {
	return p.env.Because(p.Accept == nil, "This text is only for reading.")
}

func (p *Pager) copy() {
	const mostBytes = 700_000 // as base64, this fits in one sequence for tmux
	text := strings.Join(p.lines, "\n")
	if len(text) > mostBytes {
		p.env.Warn("This is too long for a terminal's clipboard.")
		return
	}
	p.env.Do(tea.SetClipboard(human.Text(text)))
	p.env.Say("Copied.")
}

// Focus implements pane.View.
func (p *Pager) Focus() pane.Focus {
	if p.field != nil {
		return pane.Focus{Scopes: []keys.Scope{p.searchScope()}, Type: func(msg tea.Msg) bool { return p.env.Type(p.field, msg).Handled }}
	}
	return pane.Focus{Scopes: []keys.Scope{p.scope()}}
}

func (p *Pager) rows(line int) []string {
	rows := render.Stream(p.highlight(p.lines[line]), p.width)
	if len(rows) == 0 {
		return []string{""}
	}
	return rows
}

func (p *Pager) column() draw.Column {
	return draw.Column{Count: len(p.lines), Height: func(line int) int { return len(p.rows(line)) }}
}

func (p *Pager) scroll(rows int) { p.top = p.column().Move(p.top, rows) }

// shrink gives the size of a box that holds all of the text, if the screen has room for that.
func (p *Pager) shrink(width, height int) (int, int) {
	const leastWidth, mostWidth = 48, 100
	if p.whole = false; len(p.lines) > height-2 || p.field != nil {
		return width, height
	}
	widest, rows := max(leastWidth, ansi.StringWidth(p.title)+2), 0
	for _, line := range p.lines {
		widest = max(widest, ansi.StringWidth(line))
	}
	if p.width = min(widest, width-4); p.fit == nil {
		p.width = min(p.width, mostWidth)
	}
	for line := range p.lines {
		rows += len(p.rows(line))
	}
	if p.whole = rows <= height-2; p.whole {
		return p.width + 4, max(rows, 1) + 2
	}
	return width, height
}

// Draw implements pane.View.
func (p *Pager) Draw(width, height int) draw.Block {
	if p.fit != nil && p.fitted != width {
		p.lines, p.found, p.fitted = p.fit(width-4), -1, width
	}
	width, height = p.shrink(width, height)
	p.width, p.height = width-4, height-2
	if p.field != nil {
		p.height--
	}
	p.top = p.column().Settle(p.top, p.height)
	var content draw.Block
	line := p.top.Item
	for skip := p.top.Row; line < len(p.lines) && len(content.Rows) < p.height; line, skip = line+1, 0 {
		for _, row := range p.rows(line)[skip:] {
			content.Add(" " + row)
		}
	}
	content.Rows = append(content.Rows, make([]string, p.height)...)[:p.height]
	content.On(0, 0, width, p.height, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			p.scroll(3 * m.Steps)
		}
	})
	if p.field != nil {
		content.Below(p.env.Field(p.env.Paint(theme.Marker, " / "), p.field, width-2, true))
	}
	position := p.env.Paint(theme.Aside, fmt.Sprintf("%d–%d/%d", min(p.top.Item+1, line), line, len(p.lines)))
	if p.whole {
		position = ""
	}
	return Frame(p.env, draw.Box{Title: p.title, Position: position, Width: width, Height: height}, content)
}
