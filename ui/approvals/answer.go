package approvals

import (
	"strconv"
	"strings"
	"time"

	"omicos/approval"
	"omicos/internal/op"
	"omicos/ui/approvals/sheet"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
)

func (c *Card) scope() keys.Scope {
	by := func(rows int) func() { return func() { c.scroll(rows) } }
	approve := keys.Do("approve", "Approve this request, once", c.whenRead(c.approve), "y").Hinted("approve").Unless(c.decided)
	grant := keys.Do("grant", "Approve, and grant tools to this agent for a while", c.whenRead(c.grant), "g").Hinted("grant").Unless(c.ungrantable)
	page := keys.Do("page-down", "Page down", by(max(1, c.height-1)), "space", "pgdown", "ctrl+d").Hinted("more")
	end := keys.Do("end", "Go to the end", func() { c.top = draw.Place{Item: len(c.lines)} }).As(keys.End)
	// The footer offers only what works now. A card that is never drawn only lists its keys.
	if drawn := c.width != 0; drawn && c.seenToTheEnd {
		page.Hint, end.Hint = "", ""
	}
	if drawn := c.width != 0; drawn && (!c.seenToTheEnd || !c.isSettled()) {
		approve.Hint, grant.Hint = "", ""
	}
	return keys.Scope{Name: "request", Title: "A request for approval", Actions: []keys.Action{
		approve, keys.Do("deny", "Deny, with a reason", c.deny, "n").Hinted("deny").Unless(c.decided), grant,
		page, keys.Do("page-up", "Page up", by(min(-1, 1-c.height)), "b", "pgup", "ctrl+u"),
		keys.Do("down", "Scroll down", by(1), "J", "down"), keys.Do("up", "Scroll up", by(-1), "K", "up"),
		keys.Do("start", "Go to the start", func() { c.top = draw.Place{} }, "home"), end,
	}}
}

func (c *Card) decided() string {
	return c.env.Because(!c.waits(), "This does not wait for an answer.")
}

func (c *Card) ungrantable() string {
	if c.waits() {
		return c.env.Because(c.request.Tool == "", "Only an agent's tools can be granted.")
	}
	return c.decided()
}

// whenRead keeps a key from approving what came under it, or what has not all been on screen.
func (c *Card) whenRead(act func()) func() {
	return func() {
		switch {
		case !c.isSettled():
			c.unsettle()
			c.env.Say("This request has only just appeared. Read it, then answer.")
		case !c.seenToTheEnd:
			c.env.Say("There is more below. Read to the end first: %s pages down.", c.env.Key(c.scope(), "page-down"))
		default:
			act()
		}
	}
}

func (c *Card) decide(in approval.DecideInput, then func(approval.Request, error)) {
	in.ID, c.answered = c.request.ID, true
	pane.Call(c.env, approval.OpDecide, in, func(decided approval.Request, err error) {
		c.answered = err == nil
		then(decided, err)
	})
}

// withNote asks for the note of a review, or for the one that accepts a proposal.
func (c *Card) withNote(approve bool, title, verb string) {
	note := form.Text(c.env.T("Note"), "")
	if c.request.Note == op.NoteNeeded {
		note.Required()
	} else {
		note.Placeholder(c.env.T("with a note it is accepted now; without, it stays a draft"))
	}
	form.Open(c.env, title, verb, []*form.Field{note}, func(f *form.Form) {
		c.decide(approval.DecideInput{Verdict: approval.Verdict{Approve: approve, Reason: note.Value()}}, form.Then[approval.Request](f, nil))
	})
}

func (c *Card) approve() {
	if c.request.Note != "" {
		c.withNote(true, c.env.T("Approve: %s", c.title), c.env.T("approve"))
		return
	}
	c.decide(approval.DecideInput{Verdict: approval.Verdict{Approve: true}}, pane.Shown[approval.Request](c.env, nil))
}

func (c *Card) deny() {
	if c.request.Note == op.NoteNeeded {
		c.withNote(false, c.env.T("Deny: %s", c.title), c.env.T("deny"))
		return
	}
	reason := form.Text(c.env.T("Reason"), "").Placeholder(c.env.T("optional; whoever asked is told"))
	form.Open(c.env, c.env.T("Deny: %s", c.title), c.env.T("deny"), []*form.Field{reason}, func(f *form.Form) {
		c.decide(approval.DecideInput{Verdict: approval.Verdict{Reason: reason.Value()}}, form.Then[approval.Request](f, nil))
	})
}

func (c *Card) grant() {
	env, asked := c.env, c.request.Tool
	known := []string{asked}
	pane.Ask(env, approval.OpGrantable, op.None{}, func(tools []string) { known = tools })
	var spans []form.Option
	for _, minutes := range []int{5, 15, 60, 240} {
		label := env.T("%d min", minutes)
		if minutes >= 60 {
			label = env.T("%d h", minutes/60)
		}
		spans = append(spans, form.Option{Value: strconv.Itoa(minutes), Label: label})
	}
	span := form.Choice(env.T("For"), "15", spans...)
	tools := form.Text(env.T("Tools"), asked).Several().Required().Among(func() []string { return known }).
		Help(env.T("Add more after a comma."))
	f := form.Open(env, env.T("Grant to %s", sheet.OneLine(sheet.Who(c.request.From))), env.T("grant"), []*form.Field{span, tools}, func(f *form.Form) {
		minutes, _ := strconv.Atoi(span.Value())
		in := approval.DecideInput{Verdict: approval.Verdict{Approve: true}, Seconds: (time.Duration(minutes) * time.Minute).Seconds(), Tools: tools.Values()}
		c.decide(in, form.Then(f, func(approval.Request) { env.Say("Granted: %s.", strings.Join(in.Tools, ", ")) }))
	})
	f.Note = env.T("This request is approved, and this agent's next calls of these tools are not shown first. Code can do all that you can.")
}
