// Package sheet lays out a request for approval, for the workbench and the command line alike.
// Nothing in a request can steer the terminal, hide itself, or pass for the text around it.
package sheet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/ui/draw"
	"omicos/ui/locale"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// SettleTime is how long a request must have been in sight before a key approves it. It is longer
// than the pause before a held key repeats.
const SettleTime = 700 * time.Millisecond

// Line is a line of a sheet, which may take several rows.
type Line struct {
	// Gutter begins its first row, and Rest the others. Both have the same width.
	Gutter, Rest, Text string
}

// Rows wraps the line.
func (l Line) Rows(width int) []string {
	rows := render.Stream(l.Text, max(1, width-ansi.StringWidth(l.Gutter)))
	if len(rows) == 0 {
		return []string{l.Gutter}
	}
	for i, gutter := 0, l.Gutter; i < len(rows); i, gutter = i+1, l.Rest {
		rows[i] = gutter + rows[i]
	}
	return rows
}

// Writer makes sheets. It is safe for concurrent use.
type Writer struct {
	locale.Catalog
	Theme *theme.Theme
}

func (w Writer) paint(token theme.Token, text string) string { return w.Theme.Pen(token).Paint(text) }

// Request shows who asks, and all that will happen. It leaves out the title.
func (w Writer) Request(r approval.Request) []Line {
	text := revealer{theme: w.Theme}
	asker := Who(r.From)
	if r.From.Kind != string(op.Agent) {
		asker = strings.TrimSpace(w.Phrase(r.From.Kind) + " " + r.From.Name)
	}
	lines := slices.Concat(
		w.field(&text, w.T("Asked by"), strings.TrimSuffix(asker+" · "+r.Tool, " · ")),
		w.field(&text, w.T("Kernel"), r.Kernel),
	)
	if r.State != approval.Waiting {
		lines = slices.Concat(lines,
			w.field(&text, w.T("Outcome"), strings.TrimSuffix(w.State(r.State)+" · "+when(r.DecidedAt)+" · "+w.Phrase(r.DecidedBy.String()), " · ")),
			w.field(&text, w.T("Reason"), w.Phrase(r.Reason)), w.field(&text, w.T("Grant"), r.Grant), w.field(&text, w.T("Error"), w.Phrase(r.Failure)))
	}
	heading := len(lines)
	for i, part := range r.Parts {
		if lines = append(lines, Line{}); part.Label != "" {
			lines = append(lines, Line{Text: text.paint(w.Theme.Pen(theme.Aside), w.Phrase(part.Label))})
		}
		// Only the host's own account is translated. What an agent wrote is shown to the letter.
		if part.Label == "if you approve" || part.Label == "also imported" || i == 0 && r.From.Kind == "review" {
			part.Text = w.Phrase(part.Text)
		}
		lines = append(lines, w.part(&text, part)...)
	}
	if text.hidden > 0 {
		warning := w.T("! Invisible characters: %d, each shown as ‹U+…›", text.hidden)
		lines = slices.Insert(lines, heading, Line{Text: w.Theme.Warning.Render(warning)})
	}
	return lines
}

// Grant shows a standing grant.
func (w Writer) Grant(g approval.Grant) []Line {
	text := revealer{theme: w.Theme}
	return slices.Concat(
		w.field(&text, w.T("Agent"), Who(g.Agent)),
		w.field(&text, w.T("Tools"), strings.Join(g.Tools, ", ")),
		w.field(&text, w.T("Granted"), when(g.GrantedAt)+" · "+w.Phrase(g.By.String())),
		w.field(&text, w.T("Until"), w.T("%s, or the agent disconnects", when(g.ExpiresAt))),
	)
}

// State is a state's word.
func (w Writer) State(state approval.State) string {
	return map[approval.State]string{
		approval.Waiting: w.T("waiting"), approval.Approved: w.T("approved"), approval.Granted: w.T("granted"),
		approval.Denied: w.T("denied"), approval.Expired: w.T("expired"), approval.Withdrawn: w.T("withdrawn"),
	}[state]
}

func (w Writer) field(text *revealer, name, value string) []Line {
	const nameWidth = 10
	if value == "" {
		return nil
	}
	return []Line{{w.paint(theme.Aside, draw.Pad(name, nameWidth)), draw.Spaces(nameWidth), text.paint("", value)}}
}

func when(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// Who names an asker. The session tells apart agents of one name, which they choose themselves.
func Who(actor op.Actor) string {
	if actor.Kind != string(op.Agent) {
		return strings.TrimSpace(actor.Kind + " " + actor.Name)
	}
	if actor.Name == "" || strings.EqualFold(actor.Name, actor.Session) {
		return strings.TrimSpace(actor.Kind + " " + actor.Session)
	}
	return fmt.Sprintf("%s (%.8s)", actor.Name, actor.Session)
}
