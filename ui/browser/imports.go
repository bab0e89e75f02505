package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"omicos/data/imports"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/render"
	"omicos/ui/shelf"
	"omicos/ui/theme"
)

const importsListed = 100

// importList follows the host's imports.
type importList struct {
	imports.Overview
	env  *pane.Env
	list draw.List
	// begun is how many were started last from here. They stay in view.
	begun int
}

// watch calls ended when fewer imports are under way than before, or all have been quick.
func (l *importList) watch(ended func()) {
	pane.Watch(l.env, imports.OpOverview, func() imports.OverviewInput {
		return imports.OverviewInput{Seen: l.Version, Limit: importsListed}
	}, func(view imports.Overview, err error) {
		if err != nil {
			l.Version = 0
			return
		}
		if view.Moving < l.Moving || view.Moving == 0 {
			ended()
		}
		id := l.selected().ID
		l.Overview = view
		if at := slices.IndexFunc(view.Receipts, func(r imports.Receipt) bool { return r.ID == id }); at >= 0 && l.list.Index > 0 {
			l.list.Index = at
		}
		l.list.SetCount(len(view.Receipts))
	})
}

func (l *importList) selected() (r imports.Receipt) {
	if len(l.Receipts) > 0 {
		r = l.Receipts[l.list.Index]
	}
	return r
}

func (p *Pane) importsScope() keys.Scope {
	l := &p.imports
	only := func(applies func(imports.State) bool) func() string {
		return func() string {
			return p.env.Because(!applies(l.selected().State), "That does not apply to this import now.")
		}
	}
	one := func(action imports.Action) func() {
		return func() { l.control(imports.ControlInput{Action: action, IDs: []string{l.selected().ID}}) }
	}
	all := func(action imports.Action) func() {
		return func() { l.control(imports.ControlInput{Action: action, All: true}) }
	}
	return keys.Scope{Name: "imports", Title: "Imports", Within: "data", Actions: append(pane.ListActions(&l.list),
		keys.Do("receipt", "Show the receipt", l.showReceipt, "enter").Hinted("receipt"),
		keys.Do("pause", "Pause the import", one(imports.Pause), "p").Hinted("pause").Unless(only(imports.State.Moving)),
		keys.Do("resume", "Resume the import", one(imports.Resume)).As(keys.Run).Hinted("resume").Unless(only(func(s imports.State) bool { return s == imports.Paused })),
		keys.Stop.Do("Stop the import for good", one(imports.Cancel)).Unless(only(func(s imports.State) bool { return !s.Ended() })),
		keys.Do("reveal", "Go to the imported file", func() { p.inImports = false; p.tree.reveal(p.env.Path(l.selected().Target)) }, "o").
			Hinted("go to file").Unless(only(func(s imports.State) bool { return s == imports.Completed })),
		shelf.Cite(p.env, l.evidence),
		keys.Do("pause-all", "Pause all imports", all(imports.Pause), "alt+p"),
		keys.Do("resume-all", "Resume all imports", all(imports.Resume), "alt+r"),
		keys.Do("stop-all", "Stop all imports for good", all(imports.Cancel), "alt+x"),
		keys.Back.Do("Go back to the files", func() { p.inImports = false }).Hinted(""),
	)}
}

func (l *importList) control(in imports.ControlInput) {
	env := l.env
	do := func() {
		pane.Ask(env, imports.OpControl, in, func(outcomes []imports.Outcome) {
			if len(outcomes) == 1 && outcomes[0].Refusal != "" {
				env.Fail(fmt.Errorf("%s: %s", outcomes[0].Name, outcomes[0].Refusal))
			}
		})
	}
	if in.Action != imports.Cancel {
		do()
		return
	}
	what := l.selected().Target
	if in.All {
		what = env.T("%d files", l.Moving+l.Paused)
	}
	dialog.Confirm(env, env.T("Stop the import?"), env.T("What has arrived of %s will be thrown away.", what), env.T("Throw it away"), do)
}

// height leaves the files most of the screen, and all but a row once every import has ended.
func (l *importList) height(screen int, focused bool) int {
	rows := min(max(l.Moving+l.Paused+l.Failed, l.begun, 1), screen/5)
	if focused {
		rows = screen / 2
	}
	if len(l.Receipts) == 0 {
		return 0
	}
	return min(rows, len(l.Receipts)) + 2
}

func (l *importList) draw(width, height int, active bool, key string) draw.Block {
	env := l.env
	box := draw.Box{Title: heading(env, env.T("Imports"), width, active), Width: width, Height: height, Active: active}
	if l.Moving+l.Paused+l.Failed > 0 {
		box.Status = env.Paint(theme.Aside, env.T("%d under way · %d paused · %d failed", l.Moving, l.Paused, l.Failed))
		if l.Moving > 0 {
			box.Status += env.Paint(theme.Aside, " · "+env.T("goes on if you quit"))
		}
	}
	if !active {
		l.list.Index, box.Position = 0, env.Paint(theme.Aside, render.Plain(key, width))
	} else if l.More {
		box.Position = env.Paint(theme.Aside, env.T("omicos data imports lists more"))
	}
	return box.Around(env.Theme, l.list.Draw(env.Theme, width-2, height-2, active, func(i, width int) string {
		mark, detail := l.describe(l.Receipts[i])
		nameWidth := min(width/3, 48)
		return mark + " " + draw.Pad(shorten(l.Receipts[i].Target, nameWidth), nameWidth+2) + ansi.Truncate(detail, width-nameWidth-4, "…")
	}))
}

func (l *importList) describe(r imports.Receipt) (mark, detail string) {
	env, styles := l.env, l.env.Theme
	state := func(s theme.State, text string) (string, string) {
		return s.Render(s.Symbol), env.Paint(theme.Aside, render.Plain(text, 500))
	}
	switch p := r.Progress; {
	case r.State == imports.Completed:
		return state(styles.OK, human.Bytes(r.Received)+" · "+l.verification(r))
	case r.State == imports.Failed:
		return state(styles.Failed, env.Phrase(r.Error))
	case r.State == imports.Canceled:
		return state(theme.State{Symbol: "-"}, env.T("canceled"))
	case r.State == imports.Paused:
		return state(theme.State{Style: styles.Warning, Symbol: "‖"}, strings.TrimSuffix(env.T("paused at %s", human.Bytes(r.Received))+" · "+r.Error, " · "))
	case p == nil:
		return state(theme.State{Symbol: "·"}, env.T("queued"))
	default:
		const barWidth = 10
		bar, text := "", human.Bytes(p.Done)
		if p.Of > 0 {
			done := int(min(p.Done, p.Of) * barWidth / p.Of)
			bar = env.Paint(theme.Marker, strings.Repeat("━", done)) + env.Paint(theme.Rule, strings.Repeat("─", barWidth-done)) + " "
			text = fmt.Sprintf("%d%%", p.Done*100/p.Of)
		}
		if text += " · " + human.Bytes(p.BytesPerSecond) + "/s"; p.SecondsLeft > 0 {
			text += " · " + env.T("%s left", p.Left())
		}
		if p.Checking {
			text = env.T("checking") + " " + text
		}
		mark, detail = state(styles.Running, text)
		return mark, bar + detail
	}
}

func (l *importList) verification(r imports.Receipt) string {
	switch r.Verification {
	case imports.Verified:
		return l.env.T("verified against its sum")
	case imports.SourceMatched:
		return l.env.T("matches its source")
	case imports.TransportOnly:
		return l.env.T("transport only: no sum was given")
	}
	return ""
}

func (l *importList) showReceipt() {
	env, r := l.env, l.selected()
	size := human.Bytes(r.Received)
	if r.Total != nil && *r.Total != r.Received {
		size += " / " + human.Bytes(*r.Total)
	}
	var lines []string
	for _, field := range [][2]string{
		{"ID", r.ID}, {env.T("State"), env.T(string(r.State))}, {env.T("Reason"), env.Phrase(r.Error)}, {env.T("From"), cmp.Or(r.URL, r.Source)},
		{env.T("Into"), r.Target}, {env.T("Size"), size}, {"SHA-256", r.SHA256}, {env.T("Expected"), strings.TrimSpace(r.ExpectedSHA256 + " " + r.ExpectedMD5)},
		{env.T("Check"), l.verification(r)}, {env.T("Started"), pane.When(r.CreatedAt)},
	} {
		lines = append(lines, env.Fact(field[0], human.Visible(field[1]))...)
	}
	dialog.Page(env, env.T("Receipt"), append(lines, "", env.Paint(theme.Aside, env.T("A receipt describes the bytes as they were when they got their name."))))
}
