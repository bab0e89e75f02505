package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"omicos/figures/assembly"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// findPreference finds one by its name or, failing that, its ID.
func findPreference(c assemblyCall, name string, revision int) (*assembly.Preference, error) {
	id := cmp.Or(name, " ")
	for query := (record.Query{Query: name}); ; {
		found, err := assembly.OpPreferences.Call(c, c.host, query)
		for _, p := range found.Items {
			if p.Name == name && id != name {
				return nil, fmt.Errorf("several preferences are called %s; name one by its ID", name)
			} else if p.Name == name {
				id = p.ID
			}
		}
		if query.Before = found.Next; err != nil || found.Next == "" {
			break
		}
	}
	found, err := assembly.OpPreferences.Call(c, c.host, record.Query{ID: id, Revision: revision})
	if err != nil {
		return nil, err
	}
	return found.Items[0], nil
}

func newPreference(app *app) *cobra.Command {
	group := &cobra.Command{
		Use: "preference", Short: "Keep export settings under a name",
		Long: "A preference holds dpi, attachments and a font, for --preference. Each export still asks.", Example: "  omicos figure preference list",
	}
	list := &cobra.Command{
		Use: "list [ID]", Short: "List preferences, or the revisions of one", Long: "List preferences, archived ones too. With an ID, list its revisions.", Example: "  omicos figure preference list",
	}
	query := addListFlags(list)
	group.AddCommand(newPreferenceSave(app), newArchiving(app, "archive", "Archive", true), newArchiving(app, "restore", "Restore", false),
		onAssemblies(app, list, func(c assemblyCall) error {
			return printResult(c.asJSON, printPreferences)(assembly.OpPreferences.Call(c, c.host, query(c.arguments)))
		}))
	return group
}

func printPreferences(found store.Page[*assembly.Preference]) error {
	return printRevisions(found, "PREFERENCE\tREVISION\tNAME\tDPI\tATTACHMENTS\tFONT", func(p *assembly.Preference) string {
		name, dpi := human.Headline(p.Name, 40), "-"
		if p.Archived {
			name += " (archived)"
		}
		if p.Settings.DPI != 0 {
			dpi = fmt.Sprint(p.Settings.DPI)
		}
		return fmt.Sprintf("%.8s\t%d\t%s\t%s\t%s\t%s", p.ID, p.Revision, name, dpi, p.Settings.Attachments, cmp.Or(p.Settings.Font.Path, "-"))
	})
}

func printPreference(p *assembly.Preference) error {
	return printPreferences(store.Page[*assembly.Preference]{Items: []*assembly.Preference{p}})
}

func newPreferenceSave(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "save NAME", Short: "Make a preference, or change what is given of one", Long: "Each save is a new revision, and earlier ones are kept. It exports nothing, and needs a terminal.",
		Example: "  omicos figure preference save blind --attachments none --description 'For double-blind review'", Args: cobra.ExactArgs(1),
	}
	settings, description := addSettingsFlags(command), command.Flags().String("description", "", "what it is for")
	return onAssemblies(app, command, func(c assemblyCall) error {
		p, err := findPreference(c, c.arguments[0], 0)
		if op.CodeOf(err) == op.NotFound || err == nil && p.Name != c.arguments[0] && len(c.arguments[0]) < shortestID {
			p = &assembly.Preference{Named: assembly.Named{Name: c.arguments[0]}}
		} else if err != nil {
			return err
		}
		if command.Flags().Changed("description") {
			p.Description = *description
		}
		if p.Settings, err = settings(c, p.Settings); err != nil {
			return err
		}
		return printResult(c.asJSON, printPreference)(assembly.OpSavePreference.Call(c, c.host, assembly.PreferenceDraft{Edit: nextEdit(p.Header), Named: p.Named}))
	})
}

// shortestID keeps a new name such as "a" from being taken for the start of an ID.
const shortestID = 8

func newArchiving(app *app, verb, title string, archived bool) *cobra.Command {
	command := &cobra.Command{
		Use: verb + " NAME", Short: title + " a preference", Long: title + " a preference, with its last saved values, as a new revision. It needs a terminal.",
		Example: "  omicos figure preference " + verb + " blind", Args: cobra.ExactArgs(1),
	}
	return onAssemblies(app, command, func(c assemblyCall) error {
		p, err := findPreference(c, c.arguments[0], 0)
		if err != nil {
			return err
		}
		return printResult(c.asJSON, printPreference)(assembly.OpArchive.Call(c, c.host, assembly.Archiving{Edit: nextEdit(p.Header), Archived: archived}))
	})
}
