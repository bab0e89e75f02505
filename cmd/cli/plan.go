package cli

import (
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/record"
	"omicos/research/evidence"
	"omicos/research/plan"
	"omicos/research/review"
)

const (
	planFields = "A plan has a title, an objective and 1 to 100 [[steps]]. Each step has an id, a title, a risk and\n" +
		"an acceptance (what shows that it is done), and may list inputs, outputs and methods."
	citeHelp = "cite `EVIDENCE`: an execution's ID, a notebook's path, or figure:, assembly:, pipeline-run:, import:, method: or plan: and an ID"
)

type planSession = recordSession[*plan.Plan]

func newPlan(app *app) *cobra.Command {
	book := recordBook[*plan.Plan]{Kind: plan.Kind, app: app, empty: "No plans yet; omicos plan new writes one.", remarks: brokenEvidence[*plan.Plan]}
	write := func(s planSession, path string, edit record.Edit, start plan.Definition) error {
		retry := "plan new"
		if edit.ID != "" {
			retry = "plan edit " + evidence.ShortID(edit.ID)
		}
		return compose(path, start, planFields, retry, func(d plan.Definition) error {
			return s.report(plan.OpSave.Call(s, s.Client, plan.Draft{Edit: edit, Definition: d}))
		})
	}
	return book.parent(
		recordUsage{"plan COMMAND", "Write, approve and follow research plans",
			"You or an agent draft a plan. You approve it, and then mark each step, with the evidence for it.\nApproving a plan runs nothing.",
			"new\napprove 3f2a9c1e -m 'as discussed'\ncomplete 3f2a9c1e qc --cite 81d0c2aa -m '2,638 cells kept'"},
		book.command(recordUsage{"new [FILE]", "Draft a plan, from a TOML file or in your editor", planFields, "new\nnew plan.toml"}, func(s planSession) error {
			blank := plan.Definition{Steps: []plan.Step{{ID: "qc", Inputs: []string{}, Outputs: []string{}, Methods: []string{}}}}
			return write(s, s.argument(0), record.Edit{OperationID: uuid.NewString()}, blank)
		}),
		book.command(recordUsage{"edit ID [FILE]", "Change a plan", "It becomes a draft again, and its steps are open again. Its history stays.", "edit 3f2a9c1e"}, func(s planSession) error {
			p, err := s.named(0)
			if err != nil {
				return err
			}
			return write(s, s.argument(1), p.Edit(uuid.NewString()), p.Definition)
		}),
		book.decision("approve", plan.Approved, "Approve a draft"),
		book.decision("reject", plan.Rejected, "Reject a draft"),
		book.decision("withdraw", review.Withdrawn, "Withdraw a plan"),
		newAssess(book, plan.Complete, "Complete a step, with evidence that succeeded", "--cite 81d0c2aa -m '2,638 cells kept'"),
		newAssess(book, plan.Skip, "Skip a step", "-m 'done by the facility'"),
		newAssess(book, plan.Block, "Mark a step as blocked", "-m 'batch 2 has not arrived'"),
		newAssess(book, plan.Reopen, "Open a step again, and every later one", "-m 'the counts were replaced'"),
		newAssess(book, plan.Cite, "Add evidence to a step that is not done yet", "--cite figure:5be01d77"),
	)
}

func newAssess(book recordBook[*plan.Plan], action plan.Action, short, example string) *cobra.Command {
	in, revision := plan.AssessInput{Action: action}, 0
	var cited []string
	usage := recordUsage{string(action) + " ID STEP", short, "STEP is its id or its number. The plan must be approved. It needs a terminal.", string(action) + " 3f2a9c1e qc " + example}
	command := book.command(usage, func(s planSession) error {
		p, err := s.named(revision)
		if err == nil && in.Note == "" && action != plan.Cite && isTerminal(os.Stdin) {
			in.Note, err = askNote(s, "Your note: ")
		}
		if err != nil {
			return err
		}
		in.Edit, in.Step, in.Evidence = p.Edit(uuid.NewString()), s.argument(1), citedSources(cited)
		return s.report(plan.OpAssess.Call(s, s.Client, in))
	})
	command.Flags().StringVarP(&in.Note, "note", "m", "", "say why (`TEXT`)")
	command.Flags().IntVar(&revision, "revision", 0, "only if the plan is still at the revision that you read (`N`)")
	if action != plan.Reopen {
		command.Flags().StringArrayVar(&cited, "cite", nil, citeHelp)
	}
	return command
}
