package drafts

import (
	"strings"

	"omicos/draft"
	"omicos/ui/dialog"
	"omicos/ui/pane"
)

// Leave calls leave once nothing would be lost unasked. All changed editors share one question.
func Leave(env *pane.Env, editors []pane.Editor, leave func()) {
	var changed []pane.Editor
	var names []string
	for _, editor := range editors {
		if editor.Changed() {
			changed, names = append(changed, editor), append(names, editor.Name())
		}
	}
	if changed == nil {
		leave()
		return
	}
	discard := func() {
		for _, editor := range changed {
			editor.Discard()
		}
		leave()
	}
	dialog.Unsaved(env, env.T("You have unsaved changes in %s. Work that is running goes on either way.", strings.Join(names, ", ")), func() { saveAll(changed, leave) }, discard, nil)
}

func saveAll(editors []pane.Editor, then func()) {
	if len(editors) == 0 {
		then()
		return
	}
	editors[0].Save(func() { saveAll(editors[1:], then) })
}

// Restorer is an editor that can take a draft back.
type Restorer interface {
	Name() string
	// Lacks reports whether restoring would change anything.
	Lacks(*draft.Draft) bool
	// Compare returns the lines that show what restoring would change.
	Compare(*draft.Draft) ([]string, error)
	// Restore must end by giving its Keeper the new content.
	Restore(*draft.Draft) error
}

// Offer asks what to do with another terminal's draft. One that is still held is only ever copied.
func (k *Keeper) Offer(editor Restorer, d *draft.Draft) {
	env, at := k.env, pane.When(d.UpdatedAt)
	restore := func() {
		if err := editor.Restore(d); err != nil {
			env.Fail(err)
			return
		}
		if !d.Held {
			k.retire(d.ID)
		}
		env.Say("Restored the draft. Nothing has been saved or run.")
	}
	compare := func() {
		k.Offer(editor, d)
		lines, err := editor.Compare(d)
		if err != nil {
			env.Fail(err)
			return
		}
		dialog.Page(env, env.T("What the draft would change"), lines)
	}
	text := env.T("Another terminal has unsaved changes to %s.\nThey are from %s.", editor.Name(), at)
	options := []dialog.Option{{Key: "r", Label: env.T("Restore them"), Run: restore}, {Key: "v", Label: env.T("See what changed"), Run: compare}}
	if !d.Held {
		text = env.T("Some changes to %s were never saved.\nThey are from %s.", editor.Name(), at)
		options = append(options, dialog.Option{Key: "D", Label: env.T("Discard them"), Run: func() { k.retire(d.ID) }})
	}
	dialog.Choose(env, env.T("Unsaved draft"), text, append(options, dialog.Option{Key: "l", Label: env.T("Decide later")})...)
}
