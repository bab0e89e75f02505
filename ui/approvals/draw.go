package approvals

import (
	"cmp"
	"fmt"
	"strings"

	"omicos/approval"
	"omicos/ui/approvals/sheet"
	"omicos/ui/draw"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	p.readLog()
	if len(p.items) == 0 {
		return p.drawEmpty(width, height)
	}
	rows := min(len(p.items), max(2, height/5))
	box := draw.Box{Title: p.env.Paint(theme.Heading, p.env.T("Nothing waits for you")), Width: width, Height: rows + 2}
	if waiting := p.Badge(); waiting > 0 {
		box.Title = p.env.Theme.Warning.Render(p.env.T("Waiting for you: %d", waiting))
	}
	if rows < len(p.items) {
		box.Position = p.env.Paint(theme.Aside, fmt.Sprintf("%d/%d", p.list.Index+1, len(p.items)))
	}
	screen := box.Around(p.env.Theme, p.list.Draw(p.env.Theme, width-2, rows, true, p.drawItem))
	var card *Card
	if it := p.selected(); it.grant != nil {
		card = &Card{env: p.env, title: p.env.T("Grant")}
		card.lines = card.writer().Grant(*it.grant)
	} else {
		card = p.card(it.request)
	}
	screen.Below(card.Draw(width, height-box.Height))
	return screen
}

func (p *Pane) drawItem(i, width int) string {
	const stateWidth, whoWidth = 12, 18
	it, styles := p.items[i], p.env.Theme
	r, state := it.request, sheet.Writer{Catalog: p.env.Catalog}.State(it.request.State)
	who, what, at := r.From, sheet.OneLine(p.env.Phrase(r.Title))+"  "+p.env.Paint(theme.Aside, sheet.OneLine(r.Headline)), pane.Lately(r.AskedAt)
	switch {
	case it.grant != nil:
		state = styles.Accent.Render("◆ " + p.env.T("grant"))
		who, what, at = it.grant.Agent, sheet.OneLine(strings.Join(it.grant.Tools, ", ")), p.env.T("until %s", pane.Lately(it.grant.ExpiresAt))
	case r.State == approval.Waiting:
		state = styles.Warning.Render("● " + state)
	case r.State == approval.Approved || r.State == approval.Granted:
		state = styles.OK.Render(styles.OK.Symbol + " " + state)
	case r.State == approval.Denied:
		state = styles.Failed.Render(styles.Failed.Symbol + " " + state)
	default:
		state = p.env.Paint(theme.Aside, "· "+state)
	}
	name := draw.Pad(sheet.OneLine(cmp.Or(who.Name, who.Session, who.Kind)), min(whoWidth, width/6))
	return draw.Spread(draw.Pad(state, stateWidth)+name+" "+what, " "+p.env.Paint(theme.Aside, at), width)
}

func (p *Pane) drawEmpty(width, height int) draw.Block {
	var content draw.Block
	paragraph := func(token theme.Token, text string) {
		content.Add("")
		content.Add(draw.Paragraph(p.env.Theme.Pen(token), text, min(width-2, 76))...)
	}
	paragraph(theme.Heading, p.env.T("Nothing waits for you"))
	paragraph(theme.Text, p.env.T("An agent that wants to run code or change the project asks here first, and so does a pipeline at a gate."))
	paragraph(theme.Text, p.env.T("Talk to the built-in agent in the Chat pane, or connect your own; this command says how:"))
	paragraph(theme.Code, "omicos mcp config")
	paragraph(theme.Aside, p.env.T("Approvals prevent accidents. They are no sandbox: approved code runs with your own permissions."))
	return draw.Box{Title: p.env.Paint(theme.Heading, p.env.T("Approvals")), Width: width, Height: height}.Around(p.env.Theme, content)
}
