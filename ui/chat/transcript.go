package chat

import (
	"slices"
	"strings"

	"omicos/agent/chat"
	"omicos/agent/chat/llm"
	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// kind is what a line is.
type kind uint8

const (
	prose kind = iota
	asker
	answerer
	aside
	warning
)

// line is safe text, which is wrapped only when it comes into view.
type line struct {
	kind       kind
	text, side string
	// turn is the ID of the message's turn, by which a reader's place is kept.
	turn string
}

// transcript is messages in a column that scrolls.
type transcript struct {
	lines []line
	// stale says that the lines must be made again, as they must when look has passed.
	stale bool
	look  int
	top   draw.Place
	// scrolled is false while it follows the end.
	scrolled      bool
	width, height int
}

func (t *transcript) set(env *pane.Env, messages []*chat.Message, earlier string, live *chat.Live) {
	old := t.lines
	t.lines, t.stale, t.look = nil, false, env.Look
	var last *chat.Message
	add := func(kind kind, text string) {
		for part := range strings.SplitSeq(strings.Trim(human.Text(text), "\n"), "\n") {
			t.lines = append(t.lines, line{kind: kind, text: strings.ReplaceAll(part, "\t", "    "), turn: last.Turn})
		}
	}
	open := func(m *chat.Message) {
		if t.lines != nil {
			t.lines = append(t.lines, line{turn: m.Turn})
		}
		switch {
		case m.Role == llm.User:
			t.lines = append(t.lines, line{asker, env.T("You"), m.At.Local().Format("2006-01-02 15:04"), m.Turn})
		case last == nil || last.Role == llm.User:
			t.lines = append(t.lines, line{answerer, env.T(m.Persona.Title()), human.Headline(m.Model, 40), m.Turn})
		}
		last = m
	}
	if earlier != "" {
		t.lines = []line{{kind: aside, text: earlier}}
	}
	for _, m := range messages {
		if open(m); m.Text != "" {
			add(prose, m.Text)
		}
		if m.Unfinished {
			add(warning, "! "+env.Phrase(m.Note))
		} else if m.Note != "" {
			add(aside, "· "+env.Phrase(m.Note))
		}
	}
	if live != nil && live.Text != "" {
		if open(&chat.Message{Turn: live.Turn, Role: llm.Assistant, Persona: live.Persona, Model: live.Model}); live.From > 0 {
			add(aside, env.T("· The start of this reply is left out until it has ended."))
		}
		add(prose, live.Text)
	}
	if t.scrolled && t.top.Item < len(old) {
		turn := func(l line) bool { return l.turn == old[t.top.Item].turn }
		t.top.Item = max(0, t.top.Item-slices.IndexFunc(old, turn)+slices.IndexFunc(t.lines, turn))
	}
}

func (t *transcript) rows(env *pane.Env, l line) []string {
	switch l.kind {
	case asker:
		return []string{" " + env.Theme.Accent.Bold(true).Render(l.text) + "  " + env.Paint(theme.Aside, l.side)}
	case answerer:
		return []string{" " + env.Paint(theme.Heading, l.text) + "  " + env.Paint(theme.Aside, l.side)}
	case aside:
		return draw.Paragraph(env.Theme.Pen(theme.Aside), l.text, t.width)
	}
	rows := draw.Paragraph("", l.text, t.width)
	for i := 0; l.kind == warning && i < len(rows); i++ {
		rows[i] = env.Theme.Warning.Render(rows[i])
	}
	return rows
}

func (t *transcript) column() draw.Column {
	return draw.Column{Count: len(t.lines), Height: func(i int) int {
		if l := t.lines[i]; l.kind != asker && l.kind != answerer {
			return len(draw.Wrap(l.text, t.width-2))
		}
		return 1
	}}
}

func (t *transcript) scroll(rows int) { t.top, t.scrolled = t.column().Move(t.top, rows), true }

func (t *transcript) draw(env *pane.Env, width, height int) (b draw.Block) {
	t.width, t.height = width, height
	end := t.column().Settle(draw.Place{Item: len(t.lines)}, height)
	if t.scrolled = t.scrolled && t.top.Before(end); !t.scrolled {
		t.top = end
	}
	for i, skip := t.top.Item, t.top.Row; i < len(t.lines) && len(b.Rows) < height; i, skip = i+1, 0 {
		rows := t.rows(env, t.lines[i])
		b.Add(rows[min(skip, len(rows)):]...)
	}
	b.On(0, 0, width, height, func(m draw.Mouse) {
		if m.Gesture == draw.Wheel {
			t.scroll(3 * m.Steps)
		}
	})
	return b
}
