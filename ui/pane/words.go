package pane

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/theme"
)

// When gives a moment in the user's time zone.
func When(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// Lately is When for a list: the time of day, after the date if that is not today.
func Lately(moment time.Time) string {
	moment, now := moment.Local(), time.Now()
	switch {
	case moment.Year() != now.Year():
		return moment.Format(time.DateOnly)
	case moment.YearDay() != now.YearDay():
		return moment.Format("01-02 15:04")
	}
	return moment.Format("15:04")
}

// Dotted joins the texts that are not empty.
func Dotted(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), " · ")
}

// Fact is a labelled value for a pager, or nothing without a value. The value need not be safe.
func (e *Env) Fact(label, value string) []string {
	const labelWidth, frame, widest = 14, 4, 100
	if value == "" {
		return nil
	}
	rows := draw.Wrap(human.Text(value), min(e.Width-frame, widest)-labelWidth)
	for i := range rows {
		rows[i], label = e.Paint(theme.Aside, draw.Pad(label, labelWidth-1))+" "+rows[i], ""
	}
	return rows
}

// Aside is a faint paragraph, which need not be safe.
func (e *Env) Aside(text string, width int) []string {
	return draw.Paragraph(e.Theme.Pen(theme.Aside), human.Text(text), width)
}

// Sections draws a pane's bar of sections, whose titles it translates. It drops some from the left until the current one fits.
func (e *Env) Sections(titles []string, current, width int, turnTo func(int)) (bar draw.Block) {
	line := " "
	for i, title := range titles {
		label := e.Paint(theme.Aside, e.T(title))
		if i == current {
			label = e.Paint(theme.Heading, ansi.Style{}.Underline(true).String()+e.T(title))
		}
		if label = " " + label + " "; i <= current && ansi.StringWidth(line+label) > width {
			line, bar.Zones = "‹", nil
		}
		bar.OnClick(ansi.StringWidth(line), 0, ansi.StringWidth(label), func() { turnTo(i) })
		line += label
	}
	bar.Add(draw.Pad(line, width))
	return bar
}
