package assemblies

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"omicos/figures/assembly"
	"omicos/figures/page"
	"omicos/internal/human"
	"omicos/ui/dialog"
	"omicos/ui/draw"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/locale"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

// Describe says all that the owner must know to confirm an export. Its lines are not safe yet.
func Describe(c locale.Catalog, p assembly.Plan) []string {
	lines := []string{c.T("%s, revision %d (%s)", p.Title, p.Revision, c.Word(p.Review)), fmt.Sprintf("%s: %.4g × %.4g mm", p.Path, p.WidthMM, p.HeightMM)}
	add := func(applies bool, line string) {
		if applies {
			lines = append(lines, line)
		}
	}
	add(p.Replaces, c.T("It replaces the file that is there."))
	add(p.Settings.DPI != 0, c.T("%d pixels of the layout make an inch.", p.Settings.DPI))
	add(p.Format() == page.PNG, c.T("It has %d pixels to the inch.", p.Resolution))
	add(p.Format() != page.SVG, c.T("Labels are set in %s.", p.FontName))
	add(p.Integrity != assembly.Verified, c.T("A figure has a newer revision than the one placed."))
	lines = append(lines, "")
	for i, use := range p.Panels {
		start := fmt.Sprintf("  %s  %s, ", cmp.Or(use.Label, fmt.Sprint(i+1)), strings.ToUpper(string(use.Format)))
		add(use.DPI == 0, start+c.T("vector"))
		add(use.DPI != 0, start+c.T("%d dpi, colour: %s", use.DPI, c.Phrase(use.Colour)))
		add(len(use.AddedFonts) > 0, "     "+c.T("It does not embed %s, so the bundled outlines are used.", strings.Join(use.AddedFonts, ", ")))
		add(use.Passed != "", "     "+c.T("A better copy could not be used: %s", c.Phrase(use.Passed)))
	}
	lines = append(lines, "")
	add(p.Settings.Attachments == assembly.WithProvenance, c.T("The title, caption and provenance go into the file, with names and paths. Nothing is redacted."))
	add(p.Settings.Attachments == assembly.WithProvenance && p.Format() == page.PDF, c.T("The original files and the font's licence are attached."))
	add(p.Settings.Attachments == assembly.WithNothing, c.T("No title, caption, date or attachment is added. Pixels, font and ICC data remain, so this is not anonymization."))
	return lines
}

// exportAs asks for a preference and, if it has several revisions, for one of them.
func exportAs(env *pane.Env, a *assembly.Assembly) {
	var ask func(id string)
	ask = func(id string) {
		shelf.Pick(env, env.T("Export with a preference"), env.T("There is none yet. Make one under Preferences."), listPreferences(id, false), func(row shelf.Row) {
			if p, _ := row.Value.(*assembly.Preference); id == "" && p.Revision > 1 {
				ask(p.ID)
			} else {
				export(env, a, p)
			}
		})
	}
	ask("")
}

// export asks for the settings, starting from a preference that may be blank, and then for the owner's confirmation.
func export(env *pane.Env, a *assembly.Assembly, from *assembly.Preference) {
	t := env.T
	name := strings.Join(strings.FieldsFunc(strings.ToLower(a.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	path := form.Path(env, t("File"), "figures/"+cmp.Or(name, "figure")+".pdf").Required().Suggested().Help(t("Its extension chooses the format: .pdf, .svg or .png."))
	resolution := form.Text(t("Resolution"), fmt.Sprint(assembly.UsualResolution)).When(func() bool { return assembly.Request{Path: path.Value()}.Format() == page.PNG })
	settings := askSettings(env, from.Settings)
	form.Open(env, t("Export %s", a.Title), t("continue"), append([]*form.Field{path, resolution}, settings.fields()...), func(f *form.Form) {
		chosen, ok := settings.read(f)
		pixels, isNumber := f.Int(resolution)
		if request := (assembly.Request{Ref: a.Ref(), Path: path.Value(), Settings: chosen, Resolution: pixels}); ok && isNumber {
			shelf.Fetch(env, func(r shelf.Reader) (plan assembly.Plan, err error) {
				if request.Settings.Font, err = chosen.Font.Hashed(r.Context, env.Root); err != nil {
					return plan, err
				} else if request.Settings == from.Settings {
					request.Preference = from.Header
				}
				return shelf.Get(r, assembly.OpPlan, request)
			}, form.Then(f, func(plan assembly.Plan) { confirm(env, plan) }))
		}
	})
}

func confirm(env *pane.Env, plan assembly.Plan) {
	pager := dialog.Page(env, env.T("Export this?"), dialog.Lines(human.Text(strings.Join(Describe(env.Catalog, plan), "\n"))))
	pager.AcceptHint, pager.Accept = "export", func() {
		env.Close(pager)
		ctx, cancel := context.WithCancel(env.Context)
		wait := &waiting{env, cancel}
		env.Open(wait)
		pane.Go(env, func() (assembly.Exported, error) { return assembly.OpExport.Call(ctx, env.Client, plan.Confirm()) }, func(done assembly.Exported, err error) {
			cancel()
			if env.Close(wait); err != nil {
				env.Fail(err)
			} else {
				env.Say("Saved %s (%s).", done.Path, human.Bytes(int64(done.Bytes)))
			}
		})
	}
}

// waiting is shown while an export runs.
type waiting struct {
	env    *pane.Env
	cancel func()
}

func (w *waiting) Draw(width, _ int) draw.Block {
	return dialog.Frame(w.env, draw.Box{Width: min(width, 40)}, draw.Block{Rows: []string{" " + w.env.T("Exporting…")}})
}

func (w *waiting) Focus() pane.Focus {
	cancel := dialog.Dismiss(w.env, w, "cancel")
	cancel.Run = w.cancel
	return pane.Focus{Scopes: []keys.Scope{{Name: "question", Title: "Questions", Actions: []keys.Action{cancel}}}}
}
