// Package anndata shows an AnnData file or variable: its summary, its tables and its plots.
package anndata

import (
	"context"
	"time"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/anndata"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// contents is a summary, or why there is none yet.
type contents struct {
	env     *pane.Env
	summary *anndata.Summary
	lines   []anndata.Line
	err     error
	// nameWidth and kindWidth are those of the widest line.
	nameWidth, kindWidth int
}

func (c *contents) set(summary anndata.Summary, err error) {
	if *c = (contents{env: c.env, err: err}); err != nil {
		return
	}
	c.summary, c.lines = &summary, summary.Lines()
	for _, line := range c.lines {
		c.nameWidth, c.kindWidth = max(c.nameWidth, ansi.StringWidth(line.Name)), max(c.kindWidth, len(line.Kind))
	}
}

func (c *contents) size() string {
	return c.env.T("%s cells × %s features", human.Thousands(c.summary.Shape[0]), human.Thousands(c.summary.Shape[1]))
}

// absence tells why there is no summary. advice follows a problem that trust would solve.
func (c *contents) absence(waiting, advice string, width int) []string {
	if c.err == nil {
		return draw.Paragraph(c.env.Theme.Pen(theme.Aside), waiting, width)
	}
	rows := draw.Paragraph("", c.env.Explain(c.err), width)
	if op.CodeOf(c.err) == op.Denied {
		rows = append(append(rows, ""), draw.Paragraph(c.env.Theme.Pen(theme.Aside), advice, width)...)
	}
	return rows
}

// detail leaves the values of a column as they are, whatever they say.
func (c *contents) detail(line anndata.Line) string {
	if line.Slot == "obs" || line.Slot == "var" || line.Slot == "uns" {
		return line.Detail
	}
	return c.env.Phrase(line.Detail)
}

func (c *contents) row(i, width int) string {
	const slotWidth, leastDetail = 6, 12
	line, paint := c.lines[i], c.env.Paint
	if line.Slot == "" {
		return draw.Rule(c.env.Theme.Pen(theme.Rule), "─", paint(theme.Heading, render.Plain(line.Modality, width/2))+" "+line.Detail, "", width)
	}
	detail := c.detail(line)
	if !line.First {
		line.Slot = ""
	}
	column := func(text string, width int) string { return draw.Pad(render.Plain(text, width), width) + " " }
	// A long name pushes the rest aside, since it matters most.
	nameWidth := max(min(c.nameWidth, max(12, width/4)), min(ansi.StringWidth(line.Name), width-slotWidth-11))
	row := paint(theme.Marker, column(line.Slot, slotWidth)) + column(line.Name, nameWidth) +
		paint(theme.Aside, column(line.Kind, min(c.kindWidth, 8)))
	if rest := width - ansi.StringWidth(row); rest >= leastDetail {
		row += render.Plain(detail, rest)
	}
	return draw.Pad(row, width)
}

// Preview is a file's summary, without a frame or keys. It asks for it when first drawn.
type Preview struct {
	contents
	path string
	stop func()
}

// NewPreview takes an absolute path.
func NewPreview(env *pane.Env, path string) *Preview {
	return &Preview{contents: contents{env: env}, path: path}
}

func (p *Preview) ask() {
	// A selection that only passes over the file starts nothing.
	const linger = 40 * time.Millisecond
	env := p.env
	ctx, stop := context.WithCancel(env.Context)
	p.stop = stop
	env.After(linger, func() {
		if ctx.Err() == nil {
			pane.Go(env, func() (anndata.Summary, error) {
				return anndata.OpSummary.Call(ctx, env.Client, anndata.Part{Path: p.path})
			}, p.set)
		}
	})
}

// Draw returns at most height rows.
func (p *Preview) Draw(width, height int) (b draw.Block) {
	if p.stop == nil {
		p.ask()
	}
	if p.summary == nil {
		b.Add(p.absence(p.env.T("Reading…"), p.env.T("Open the file to allow that."), width)...)
	} else {
		b.Add(draw.Spread(" "+p.env.Paint(theme.Strong, p.size()), p.env.Paint(theme.Aside, p.summary.Format)+" ", width), "")
		for i := range min(len(p.lines), height) {
			b.Add(" " + p.row(i, width-2))
		}
	}
	if height = max(height, 0); len(b.Rows) > height {
		b.Rows = b.Rows[:height]
		if p.summary != nil && height > 3 {
			b.Rows[height-1] = draw.Pad(" "+p.env.Paint(theme.Aside, p.env.T("Open the file for %d more.", len(p.lines)-height+3)), width)
		}
	}
	return b
}

// Close gives up a read that is under way.
func (p *Preview) Close() {
	if p.stop != nil {
		p.stop()
	}
}
