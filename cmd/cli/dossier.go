package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/overview"
	"omicos/research/review"
)

const dossierFields = "A dossier has a title, a finding, limitations, tags and 1 to 10 sources. A source is an execution's ID,\n" +
	"a notebook's path, or figure:, assembly:, pipeline-run:, import:, method: or plan: and an ID."

type dossierSession = recordSession[*dossier.Entry]

type dossierFile struct {
	dossier.Content
	Sources []string `json:"sources" toml:"sources"`
}

func newDossier(app *app) *cobra.Command {
	book := recordBook[*dossier.Entry]{Kind: dossier.Kind, app: app, empty: "No dossiers yet; omicos dossier new writes one.", remarks: brokenEvidence[*dossier.Entry]}
	return book.parent(
		recordUsage{"dossier COMMAND", "Keep findings with the evidence for them",
			"A dossier is a finding, its limitations, and the hashes of what it rests on. A review records your\ndecision, and is no proof of the science.",
			"new --cite figure:5be01d77\nreview 3f2a9c1e -m 'checked against the counts'\ncheck"},
		newDossierWrite(book, recordUsage{"new [FILE]", "Draft a dossier, from flags, from a TOML file or in your editor", dossierFields,
			"new --cite 81d0c2aa\nnew --title 'NK cells expand' --finding '12% against 5%' --cite figure:5be01d77"}, false),
		newDossierWrite(book, recordUsage{"edit ID [FILE]", "Change a dossier", "Its sources are captured anew, and it needs another review.",
			"edit 3f2a9c1e\nedit 3f2a9c1e --uncite 81d0c2aa --cite pipeline-run:c41e07b2"}, true),
		book.command(recordUsage{"recapture ID", "Pin a dossier's sources as they are now", "It then needs another review.", "recapture 3f2a9c1e"}, func(s dossierSession) error {
			e, err := s.named(0)
			if err != nil {
				return err
			}
			return s.report(dossier.OpSave.Call(s, s.Client, e.Draft(uuid.NewString())))
		}),
		book.command(recordUsage{"check [ID]", "Say which evidence no longer holds",
			"Without an ID it checks every dossier, finding and approved plan. It changes nothing, and exits 1 if any\nevidence is changed, missing or stale (made from a file that has changed since).", "check"}, checkEvidence),
		book.decision("review", dossier.Reviewed, "Record that you have reviewed a dossier"),
		book.decision("withdraw", review.Withdrawn, "Withdraw a dossier"),
	)
}

func newDossierWrite(book recordBook[*dossier.Entry], usage recordUsage, existing bool) *cobra.Command {
	var given dossierFile
	var dropped []string
	command := book.command(usage, func(s dossierSession) (err error) {
		old, path := &dossier.Entry{}, s.argument(0)
		if existing {
			if old, err = s.named(0); err != nil {
				return err
			}
			path = s.argument(1)
		}
		flagged := func(file dossierFile) dossierFile {
			file.Title, file.Finding, file.Limitations = cmp.Or(given.Title, file.Title), cmp.Or(given.Finding, file.Finding), cmp.Or(given.Limitations, file.Limitations)
			file.Tags, file.Sources = append(append([]string{}, file.Tags...), given.Tags...), append(append([]string{}, file.Sources...), given.Sources...)
			return file
		}
		start := dossierFile{Content: old.Content}
		if start.Sources, err = without(old.Sources, dropped); err != nil {
			return err
		}
		save := func(file dossierFile) error {
			if path != "" {
				file = flagged(file)
			}
			return s.report(dossier.OpSave.Call(s, s.Client, dossier.Draft{Edit: old.Edit(uuid.NewString()), Content: file.Content, Sources: citedSources(file.Sources)}))
		}
		anyFlag := given.Title+given.Finding+given.Limitations != "" || len(given.Tags)+len(given.Sources)+len(dropped) > 0
		if start = flagged(start); path == "" && anyFlag && (start.Finding != "" || !isTerminal(os.Stdin)) {
			return save(start)
		}
		return compose(path, start, dossierFields, strings.TrimSpace("dossier "+strings.Fields(usage.use)[0]+" "+evidence.ShortID(old.ID)), save)
	})
	flags := command.Flags()
	flags.StringVar(&given.Title, "title", "", "the finding in a line (`TEXT`)")
	flags.StringVar(&given.Finding, "finding", "", "what was found (`TEXT`)")
	flags.StringVar(&given.Limitations, "limitations", "", "what it does not show (`TEXT`)")
	flags.StringSliceVar(&given.Tags, "tag", nil, "add tags (`A,B`)")
	flags.StringArrayVar(&given.Sources, "cite", nil, citeHelp)
	if existing {
		flags.StringArrayVar(&dropped, "uncite", nil, "stop citing this `EVIDENCE`, named as show lists it")
	}
	return command
}

// without names the sources of the pins, but for some whose IDs may be cut short.
func without(pins []evidence.Pin, dropped []string) (names []string, _ error) {
	left := evidence.Sources(pins)
	for _, name := range dropped {
		at := slices.IndexFunc(left, func(source evidence.Source) bool {
			return name != "" && strings.HasPrefix(source.ID, evidence.Parse(name).ID)
		})
		if at < 0 {
			return nil, fmt.Errorf("the dossier does not cite %s", name)
		}
		left = slices.Delete(left, at, at+1)
	}
	for _, source := range left {
		names = append(names, source.String())
	}
	return names, nil
}

func checkEvidence(s dossierSession) (err error) {
	var flags []overview.Flag
	if s.argument(0) != "" {
		e, err := s.named(0)
		if err != nil {
			return err
		}
		statuses, err := evidence.OpCheck.Call(s, s.Client, e.Sources)
		if err != nil {
			return err
		}
		for _, status := range statuses {
			flags = append(flags, overview.Flag{In: dossier.Kind.Summarize(e), Status: status})
		}
		flags = slices.DeleteFunc(flags, func(flag overview.Flag) bool { return flag.State == evidence.Intact })
	} else if s.Client != nil {
		flags, err = overview.OpStale.Call(s, s.Client, struct{}{})
	}
	if err = printResult(s.asJSON, printFlags)(flags, err); err == nil && len(flags) > 0 {
		err = fmt.Errorf("%s to look at; dossier edit --uncite, plan reopen and research findings --replaces make room for new evidence", human.Count(len(flags), "citation"))
	}
	return err
}

func printFlags(flags []overview.Flag) error {
	if len(flags) == 0 {
		say(os.Stdout, "All cited evidence holds.")
	}
	for i, flag := range flags {
		if i == 0 || flags[i-1].In.ID != flag.In.ID {
			say(os.Stdout, "%s %.8s, %s: %s", flag.In.Kind, flag.In.ID, flag.In.State, human.Headline(flag.In.Title, 200))
		}
		if flag.Step != "" {
			flag.Step = "step " + flag.Step + ": "
		}
		say(os.Stdout, "  %s%s", flag.Step, flag.Status)
	}
	return nil
}
