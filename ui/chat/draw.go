package chat

import (
	"cmp"
	"fmt"
	"image"
	"strings"
	"time"

	"omicos/agent/chat"
	"omicos/internal/human"
	"omicos/ui/draw"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Draw implements pane.View.
func (p *Pane) Draw(width, height int) draw.Block {
	const leastTranscript = 4
	p.begin()
	var below draw.Block
	card := p.waiting()
	if !p.answering() && !p.noModel() && p.past == nil {
		below = p.drawInput(width, max(1, height/4))
	}
	if card != nil {
		room := max(3, height-len(below.Rows)-min(leastTranscript, height/4))
		request := card.Draw(width, min(card.Height(width), room))
		request.Below(below)
		below = request
	}
	var screen draw.Block
	if room := height - len(below.Rows); room >= 2 {
		screen = p.drawConversation(width, room)
	}
	screen.Below(below)
	return screen
}

func (p *Pane) drawConversation(width, height int) draw.Block {
	box := draw.Box{Title: p.title(), Status: p.activity(), Position: p.tokens(), Width: width, Height: height, Active: !p.writing() && !p.answering()}
	var content draw.Block
	content.Add(p.env.Banner(cmp.Or(p.problem, p.view.Problem), width-2)...)
	if p.noModel() || p.view.Version != 0 && len(p.view.Messages) == 0 {
		if p.setup != nil {
			content.Add(p.introduction(width - 2)...)
		}
		if len(p.view.Messages) == 0 {
			return box.Around(p.env.Theme, content)
		}
	}
	t := p.shown()
	if t.stale || t.look != p.env.Look {
		earlier := ""
		if p.olderFrom() != "" {
			earlier = p.env.T("· For earlier messages, press %s.", p.historyKey())
		}
		if p.past != nil {
			t.set(p.env, p.past[len(p.past)-1].Messages, earlier, nil)
		} else {
			t.set(p.env, p.view.Messages, earlier, p.view.Live)
		}
	}
	content.Below(t.draw(p.env, width-2, max(0, height-2-len(content.Rows))))
	if t.scrolled {
		box.Position = p.env.Paint(theme.Aside, p.env.T("↓ more below"))
	}
	return box.Around(p.env.Theme, content)
}

func (p *Pane) introduction(width int) (rows []string) {
	say := func(token theme.Token, text string) {
		rows = append(append(rows, ""), draw.Paragraph(p.env.Theme.Pen(token), human.Text(text), min(width, 78))...)
	}
	switch {
	case p.noModel():
		say(theme.Strong, p.env.T("No model is set up. Everything else in omicos works without one."))
		say(theme.Text, p.env.T("The Scientist is a model of your choice that works in your kernels and notebooks. It asks before it runs or changes anything."))
		say(theme.Text, p.env.T("Press %s to add one: a server of your own, such as Ollama, llama.cpp or vLLM, or a service such as DeepSeek or Anthropic.", p.env.Key(p.readingScope(), "write")))
		say(theme.Aside, p.env.T("Models are kept in %s, with only the name of the variable that holds a key.", p.setup.File))
		return append(rows, "")
	case p.view.Persona == chat.PI:
		say(theme.Text, p.env.T("The PI reads your Wisp Science projects and advises. It runs and changes nothing."))
	default:
		say(theme.Text, p.env.T("Ask about your data, or for an analysis. The Scientist works in your kernels and notebooks, and asks before it runs or changes anything."))
		say(theme.Text, p.env.T("When a cell fails, the Notebook pane offers to ask it for a fix."))
	}
	for _, model := range p.setup.Models {
		if model.Name == p.setup.Chosen(p.view.Choice) {
			say(theme.Aside, p.env.T("Your questions, and all that the model reads in the project, go to %s.", model.URL))
		}
	}
	return rows
}

func (p *Pane) title() string {
	if p.past != nil {
		return p.env.Paint(theme.Heading, p.env.T("Earlier messages"))
	}
	title := p.env.Paint(theme.Heading, p.env.T(p.view.Persona.Title()))
	if p.setup != nil && !p.noModel() {
		title += p.env.Paint(theme.Aside, " · "+render.Plain(p.setup.Chosen(p.view.Choice), 50))
	}
	return title
}

func (p *Pane) activity() string {
	var text string
	switch live := p.view.Live; {
	case live == nil:
		return ""
	case p.request != nil:
		text = p.env.T("waits for you")
	case live.Retry != "":
		text = p.env.T("again in %d s: %s", int(max(0, time.Until(live.RetryAt).Seconds()+0.5)), render.Plain(live.Retry, 200))
	case live.Tool != "":
		text = p.env.T("using %s", render.Plain(live.Tool, 64))
	case live.Text != "":
		text = p.env.T("writing")
	default:
		text = p.env.T("thinking")
	}
	return p.env.Theme.Running.Render(p.env.Theme.Running.Symbol + " " + text)
}

func (p *Pane) tokens() string {
	used := p.view.Tokens
	if used.Total.Input == 0 {
		return ""
	}
	return p.env.Paint(theme.Aside, p.env.T("tokens: %s context · %s in, %s out", short(used.Context), short(used.Total.Input), short(used.Total.Output)))
}

func short(count int) string {
	if count < 1000 {
		return fmt.Sprint(count)
	}
	return strings.NewReplacer(" ", "", "B", "").Replace(human.Bytes(int64(count)))
}

func (p *Pane) drawInput(width, mostRows int) draw.Block {
	const indent = 3
	p.input.SetWidth(width - 2 - indent - 1)
	x, y := p.input.Cursor()
	rows := min(p.input.Height(), mostRows)
	first := max(0, y+1-rows)
	var content draw.Block
	for i, row := range p.input.Rows(first, first+rows, p.env.Theme) {
		mark := "   "
		if i == 0 {
			mark = p.env.Paint(theme.Marker, " › ")
		}
		content.Add(mark + row)
	}
	if p.writing() {
		content.Cursor = &image.Point{X: indent + x, Y: y - first}
	}
	content.On(0, 0, width-2, rows, func(m draw.Mouse) {
		if m.Gesture == draw.Click {
			p.reading = false
			p.input.Click(m.X-indent, m.Y+first)
		}
	})
	box := draw.Box{Width: width, Height: rows + 2, Active: p.writing()}
	if p.fresh {
		box.Title = p.env.Theme.Warning.Render(p.env.T("afresh: the model will see no earlier message"))
	}
	return box.Around(p.env.Theme, content)
}
