// Package assist adds completion and help from a live kernel to an editor. Typing never waits for either.
package assist

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/editor"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/theme"
)

// Subject is the code being typed.
type Subject interface {
	// Editor is nil while none has the keys.
	Editor() *editor.Editor
	Kernel() execution.KernelRef
	// Context is text whose words are offered when the kernel cannot answer.
	Context() string
	// Edited follows a change to the editor's text.
	Edited()
}

// Assistant serves one Subject.
type Assistant struct {
	env     *pane.Env
	subject Subject
	offer   *offer
	list    draw.List
}

// offer is the completions for a place in an editor.
type offer struct {
	editor *editor.Editor
	// before is the text up to the cursor when they were asked for.
	before string
	kernel.Completion
}

// New returns an Assistant.
func New(env *pane.Env, subject Subject) *Assistant {
	a := &Assistant{env: env, subject: subject}
	a.list.Pick = a.accept
	return a
}

// Scope is the keys, which come before the editor's own whenever they apply.
func (a *Assistant) Scope() keys.Scope {
	closed := func() string { return a.env.Because(!a.Offering(), "No completions are shown.") }
	return keys.Scope{Name: "completion", Title: "Completion and help", Within: "editing", Eager: true, Actions: []keys.Action{
		keys.Do("accept", "Take the completion", a.accept, "enter", "tab").Hinted("take").Unless(closed),
		keys.Do("next", "Next completion", func() { a.list.Move(1) }, "down").Unless(closed),
		keys.Do("previous", "Previous completion", func() { a.list.Move(-1) }, "up").Unless(closed),
		keys.Do("close", "Close the completions", a.Close, "esc").Hinted("close").Unless(closed),
		keys.Do("complete", "Complete the name", a.complete, "tab").Hinted("complete").Unless(a.notAfterCode),
		keys.Do("help", "Show help for the name", a.help, "shift+tab").Hinted("docs").Unless(a.notAfterCode),
	}}
}

// Offering reports whether completions are shown.
func (a *Assistant) Offering() bool { return len(a.matches()) > 0 }

// Close drops the offer.
func (a *Assistant) Close() { a.offer = nil }

func (a *Assistant) notAfterCode() string {
	if e := a.subject.Editor(); e != nil {
		start, end := e.Selection()
		if line := e.Text()[strings.LastIndexByte(e.Text()[:end], '\n')+1 : end]; start == end && strings.TrimSpace(line) != "" {
			return ""
		}
	}
	return a.env.T("Put the cursor after a name first.")
}

func (a *Assistant) cursor() execution.CursorInput {
	e := a.subject.Editor()
	return execution.CursorInput{KernelRef: a.subject.Kernel(), Code: e.Text(), Cursor: e.Offset()}
}

func (a *Assistant) complete() {
	in := a.cursor()
	asked := &offer{editor: a.subject.Editor(), before: in.Code[:in.Cursor]}
	a.offer = asked
	pane.Call(a.env, execution.OpComplete, in, func(found kernel.Completion, err error) {
		if a.offer != asked {
			return
		}
		if err != nil || found.Start < 0 || found.Start > in.Cursor {
			found = wordsAfter(asked.before, a.subject.Context())
		}
		asked.Completion, a.list.Index = found, 0
		switch count := len(a.matches()); {
		case count == 0 && err != nil:
			a.explain(err)
		case len(found.Matches) == 0:
			a.env.Say("No completions.")
		case count == 1 && asked.editor.Offset() == in.Cursor:
			a.accept()
		}
	})
}

func (a *Assistant) explain(err error) {
	switch op.CodeOf(err) {
	case op.Busy:
		a.env.Say("The kernel is busy; ask again when it is idle.")
	case op.NotFound:
		a.env.Say("The kernel has not started; run a cell first.")
	default:
		a.env.Fail(err)
	}
}

func outsideWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// wordsAfter completes the last word of before from the words of a text.
func wordsAfter(before, text string) kernel.Completion {
	found := kernel.Completion{Start: len(strings.TrimRightFunc(before, func(r rune) bool { return !outsideWord(r) }))}
	typed := before[found.Start:]
	for word := range strings.FieldsFuncSeq(text, outsideWord) {
		if typed != "" && word != typed && strings.HasPrefix(word, typed) {
			found.Matches = append(found.Matches, word)
		}
	}
	slices.Sort(found.Matches)
	found.Matches = slices.Compact(found.Matches)
	return found
}

// matches narrows the offer by what has been typed since, and ends it if the cursor has left.
func (a *Assistant) matches() []string {
	o := a.offer
	if o == nil || o.editor != a.subject.Editor() || !strings.HasPrefix(o.editor.Text()[:o.editor.Offset()], o.before) {
		a.offer = nil
		return nil
	}
	matches := o.Matches
	if o.editor.Offset() > len(o.before) {
		typed := o.editor.Text()[o.Start:o.editor.Offset()]
		matches = slices.DeleteFunc(slices.Clone(matches), func(match string) bool { return match == typed || !strings.HasPrefix(match, typed) })
	}
	a.list.SetCount(len(matches))
	return matches
}

func (a *Assistant) accept() {
	if matches := a.matches(); len(matches) > 0 {
		a.offer.editor.Replace(a.offer.Start, a.offer.editor.Offset(), matches[a.list.Index])
		a.offer = nil
		a.subject.Edited()
	}
}

func (a *Assistant) help() {
	asked := a.cursor()
	pane.Call(a.env, execution.OpHelp, asked, func(text string, err error) {
		switch {
		case a.subject.Editor() == nil || a.cursor() != asked: // typing has gone on, and must not be broken into
		case err != nil:
			a.explain(err)
		case strings.TrimSpace(text) == "":
			a.env.Say("The kernel has no help for that name.")
		default:
			dialog.Page(a.env, a.env.T("Help"), dialog.Lines(text))
		}
	})
}

// Cover draws the completions beside the cursor of a box.
func (a *Assistant) Cover(block *draw.Block) {
	matches := a.matches()
	if len(matches) == 0 || block.Cursor == nil {
		return
	}
	box, at, width, height := draw.Box{Width: 16}, *block.Cursor, block.Width(), len(block.Rows)
	for _, match := range matches {
		box.Width = min(max(box.Width, ansi.StringWidth(match)+4), 50, width)
	}
	below := height - at.Y - 1
	box.Height = min(len(matches), 8) + 2
	y := at.Y + 1
	if box.Height > below && at.Y > below {
		box.Height = min(box.Height, at.Y)
		y = at.Y - box.Height
	} else {
		box.Height = max(3, min(box.Height, below))
	}
	if len(matches) > box.Height-2 {
		box.Position = a.env.Paint(theme.Aside, a.env.T("%d of %d", a.list.Index+1, len(matches)))
	}
	list := a.list.Draw(a.env.Theme, box.Width-2, box.Height-2, true, func(i, width int) string { return render.Plain(matches[i], width) })
	typed := a.offer.editor.Text()[a.offer.Start:a.offer.editor.Offset()]
	block.Cover(max(0, min(at.X-ansi.StringWidth(typed)-2, width-box.Width)), y, box.Around(a.env.Theme, list))
}
