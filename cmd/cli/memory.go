package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/memory"
	"omicos/research/review"
)

const memoryFields = "kind is fact, summary or topic, and scope is project, longterm or session. under is a topic's ID.\n" +
	"A source is file:PATH, an address, execution:ID, memory:ID, or any words of your own."

type memorySession = recordSession[*memory.Entry]

type memoryFile struct {
	Title   string   `json:"title" toml:"title"`
	Text    string   `json:"text" toml:"text"`
	Kind    string   `json:"kind" toml:"kind"`
	Scope   string   `json:"scope" toml:"scope"`
	Session string   `json:"session" toml:"session,omitempty"`
	Under   string   `json:"under" toml:"under"`
	Sources []string `json:"sources" toml:"sources"`
}

// save keeps the notes of the sources that the entry had.
func (f memoryFile) save(s memorySession, old *memory.Entry) (*memory.Entry, error) {
	content := memory.Content{Title: cmp.Or(f.Title, human.Headline(f.Text, 60)), Text: f.Text, Kind: f.Kind, Scope: f.Scope, SessionID: f.Session, ParentID: f.Under}
	for _, text := range f.Sources {
		source := memory.ParseSource(text)
		if at := slices.IndexFunc(old.Sources, func(had memory.Source) bool { return had.Kind == source.Kind && had.Ref == source.Ref }); at >= 0 {
			source.Note = old.Sources[at].Note
		}
		content.Sources = append(content.Sources, source)
	}
	return memory.OpSave.Call(s, s.Client, memory.Draft{Edit: old.Edit(uuid.NewString()), Content: content})
}

func newMemory(app *app) *cobra.Command {
	book := recordBook[*memory.Entry]{Kind: memory.Kind, app: app, empty: "No memory yet; omicos memory add notes a fact.", remarks: memoryEffect}
	var in memory.TransitionInput
	transition := func(action string, usage recordUsage) *cobra.Command {
		command := book.command(usage, func(s memorySession) error {
			e, err := s.named(in.Revision)
			if err != nil {
				return err
			}
			in.ID, in.Revision, in.Action, in.OperationID, in.ParentID = e.ID, e.Revision, action, uuid.NewString(), s.argument(1)
			return s.report(memory.ToolTransition.Call(s, s.Client, in))
		})
		command.Flags().StringVarP(&in.Reason, "note", "m", "", "say why (`TEXT`)")
		command.Flags().IntVar(&in.Revision, "revision", 0, "only if it is still at the revision that you read (`N`)")
		return command
	}
	confirm := transition(memory.Confirm, recordUsage{"confirm ID", "Confirm an entry, so that agents are told of it", "", "confirm 3f2a9c1e\nconfirm 3f2a9c1e --supersede"})
	confirm.Flags().BoolVar(&in.SupersedeSources, "supersede", false, "retire the entries that this summary sums up")
	confirm.Flags().BoolVar(&in.AllowScopePromotion, "share", false, "let what was noted for one session be seen by others")
	return book.parent(
		recordUsage{"memory COMMAND", "Keep the facts that agents are told about the project",
			"Each new or edited entry is only proposed. Once you confirm it, the Scientist is told of it each\nturn, and other agents by omicos_science_context.",
			"add 'The reference is GRCh38, GENCODE 44' --confirm\nlist --state proposed\ncontext"},
		newMemoryAdd(book), confirm,
		book.command(recordUsage{"edit ID [FILE]", "Change an entry, which then needs confirming again", memoryFields, "edit 3f2a9c1e"}, editMemory),
		transition(memory.Withdraw, recordUsage{"withdraw ID", "Withdraw an entry", "What is under it, or sums it up, is then out of effect too.", "withdraw 3f2a9c1e -m 'we moved to T2T'"}),
		transition(memory.Move, recordUsage{"move ID [TOPIC]", "Move an entry under a topic, or to the top", "", "move 3f2a9c1e 90b1c4d2"}),
		book.command(recordUsage{"context [SESSION]", "Show what agents are told", "The Scientist's session is scientist.", "context"}, printMemoryContext),
	)
}

func newMemoryAdd(book recordBook[*memory.Entry]) *cobra.Command {
	var given memoryFile
	var confirmed bool
	var path string
	command := book.command(recordUsage{"add [TEXT]", "Note a fact, a summary or a topic", "Without TEXT or --title it opens your editor.\n" + memoryFields,
		"add 'Donor 4 is a technical replicate of donor 3' --source file:samples.csv --confirm\nadd --kind topic --title Samples --confirm"},
		func(s memorySession) error {
			save := func(f memoryFile) error {
				if len(f.Sources) == 0 && f.Kind != memory.Topic {
					f.Sources = []string{"user:" + cmp.Or(os.Getenv("USER"), "the owner")}
				}
				e, err := f.save(s, &memory.Entry{})
				if err == nil && confirmed {
					e, err = memory.ToolTransition.Call(s, s.Client, memory.TransitionInput{ID: e.ID, Revision: e.Revision, Action: memory.Confirm, OperationID: uuid.NewString()})
				}
				return s.report(e, err)
			}
			if given.Text = s.argument(0); given.Session != "" {
				given.Scope = memory.Session
			}
			if given.Text+given.Title != "" {
				return save(given)
			}
			return compose(path, given, memoryFields, "memory add --file", save)
		})
	flags := command.Flags()
	flags.StringVar(&given.Title, "title", "", "by default, the start of the `TEXT`")
	flags.StringVar(&given.Kind, "kind", memory.Fact, "fact, summary or topic")
	flags.StringVar(&given.Scope, "scope", memory.Project, "project or longterm")
	flags.StringVar(&given.Session, "session", "", "keep it for the session of this `NAME`, such as scientist")
	flags.StringVar(&given.Under, "under", "", "put it under this topic (`ID`)")
	flags.StringArrayVar(&given.Sources, "source", []string{}, "where it comes from (`SOURCE`); by default, you")
	flags.StringVar(&path, "file", "", "read it from this TOML `FILE`")
	flags.BoolVar(&confirmed, "confirm", false, "also confirm it")
	return command
}

func editMemory(s memorySession) error {
	e, err := s.named(0)
	if err != nil {
		return err
	}
	start := memoryFile{e.Title, e.Text, e.Kind, e.Scope, e.SessionID, e.ParentID, []string{}}
	for _, source := range e.Sources {
		start.Sources = append(start.Sources, source.Kind+":"+source.Ref)
	}
	return compose(s.argument(1), start, memoryFields, "memory edit "+evidence.ShortID(e.ID), func(f memoryFile) error { return s.report(f.save(s, e)) })
}

func memoryEffect(s memorySession, e *memory.Entry) ([]op.Part, error) {
	page, err := memory.OpNodes.Call(s, s.Client, memory.TreeInput{Query: record.Query{ID: e.ID, Revision: e.Revision}})
	if err != nil {
		return nil, err
	}
	return review.Labelled("not in effect, since", page.Items[0].Why), nil
}

func printMemoryContext(s memorySession) (err error) {
	var told memory.Context
	if s.Client != nil {
		told, err = memory.OpContext.Call(s, s.Client, s.argument(0))
	}
	return printResult(s.asJSON, func(told memory.Context) error {
		for _, entry := range told.Entries {
			say(os.Stdout, "%s  %s", evidence.ShortID(entry.ID), entry.Text)
		}
		if told.Omitted > 0 {
			say(os.Stdout, "Too long to fit, or too old: %d more.", told.Omitted)
		} else if len(told.Entries) == 0 {
			say(os.Stdout, "Nothing is in effect; omicos memory confirm puts an entry there.")
		}
		return nil
	})(told, err)
}
