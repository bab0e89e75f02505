package research

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"omicos/internal/op"
	"omicos/research/atlas"
	"omicos/ui/dialog"
	"omicos/ui/drafts"
	"omicos/ui/form"
	"omicos/ui/keys"
	"omicos/ui/pane"
	"omicos/ui/shelf"
	"omicos/ui/syntax"
)

func (p *Pane) listTasks(r shelf.Reader, q shelf.Query) (listing shelf.Listing, _ error) {
	query := atlas.TaskQuery{Query: q.Text}
	query.Offset, _ = strconv.Atoi(q.Before)
	found, err := shelf.Get(r, atlas.OpTasks, query)
	if op.CodeOf(err) == op.NotFound { // there is no atlas yet
		return listing, nil
	}
	for _, task := range found.Tasks {
		listing.Rows = append(listing.Rows, shelf.Row{
			Key: task.TaskID, Mark: shelf.MarkOf(task.TaskStatus), Title: task.Title, Detail: pane.Dotted(r.Word(task.TaskStatus), r.T("revision %d", task.Revision)), Page: p.taskPage(task.TaskID, nil),
		})
	}
	if found.NextOffset != nil {
		listing.Next = strconv.Itoa(*found.NextOffset)
	}
	return listing, err
}

func (p *Pane) taskPage(id string, revision *int) shelf.Loader {
	return func(r shelf.Reader, page *shelf.Page) error {
		resumed, err := shelf.Get(r, atlas.OpResume, atlas.TaskRef{TaskID: id, Revision: revision})
		if err != nil {
			return err
		}
		task := resumed.Task
		page.Title, page.Mark, page.Status, page.Value = task.Title, shelf.MarkOf(task.TaskStatus), pane.Dotted(r.Word(task.TaskStatus), r.T("revision %d", task.Revision)), task
		page.History = func(r shelf.Reader, q shelf.Query) (shelf.Listing, error) {
			var rows []shelf.Row
			for n := resumed.CurrentRevision; n >= 0; n-- {
				rows = append(rows, shelf.Row{Title: r.T("revision %d", n), Page: p.taskPage(id, &n)})
			}
			return shelf.Matching(rows, q), nil
		}
		page.Markdown(task.Objective)
		page.Field(r.T("Constraints"), strings.Join(task.Constraints, "\n"))
		page.Field("ID", id)
		proposals, err := shelf.Get(r, atlas.OpProposals, atlas.TaskID{TaskID: id})
		page.Heading(r.T("Proposals"))
		for _, proposal := range proposals.Proposals {
			page.Link(shelf.Row{Mark: shelf.MarkOf(proposal.Status), Title: proposal.Package, Detail: r.Word(proposal.Status), Page: func(_ shelf.Reader, page *shelf.Page) error {
				page.Title, page.Value = proposal.Package, proposal
				page.Markdown(proposal.Report)
				return nil
			}})
		}
		page.Warning(strings.Join(proposals.Unreadable, ", "))
		stageParts(r, page, *cmp.Or(task.Handoff, new(atlas.Handoff)), task.Evidence, task.Coverage, task.Artifacts)
		page.Heading(r.T("Deliveries"))
		for _, delivery := range slices.Backward(resumed.Deliveries) {
			page.Link(deliveryRow(r, delivery))
		}
		return err
	}
}

func deliveryRow(r shelf.Reader, d atlas.Delivery) shelf.Row {
	title, status := pane.Dotted(pane.When(d.SubmittedAt), r.Phrase(d.By.String())), pane.Dotted(r.Word(d.Status), *cmp.Or(d.ErrorType, new("")))
	return shelf.Row{Key: d.ID, Mark: shelf.MarkOf(d.Status), Title: title, Detail: status, Value: d, Page: func(r shelf.Reader, page *shelf.Page) error {
		kept, err := shelf.Get(r, atlas.OpPackage, atlas.DeliveryRef{DeliveryID: d.ID})
		page.Title, page.Mark, page.Status, page.Value = title, shelf.MarkOf(d.Status), status, d
		stageParts(r, page, kept.Manifest.Handoff, kept.Manifest.Evidence, kept.Manifest.Coverage, kept.Artifacts)
		return err
	}}
}

func stageParts(r shelf.Reader, page *shelf.Page, handoff atlas.Handoff, claims []atlas.Claim, coverage []atlas.Search, files []atlas.Stored) {
	for _, list := range handoff.Lists() {
		if page.Heading(r.T(list.Title)); len(list.Items) > 0 {
			page.Text("• " + strings.Join(list.Items, "\n• "))
		}
	}
	page.Heading(r.T("Files"))
	for _, file := range files {
		page.Link(shelf.Row{Title: file.Path, Page: func(_ shelf.Reader, page *shelf.Page) error {
			if page.Title = file.Path; strings.HasSuffix(file.Path, ".md") {
				page.Markdown(file.Content)
			} else {
				page.Code(file.Content, syntax.Plain)
			}
			return nil
		}})
	}
	page.Heading(r.T("Evidence"))
	for _, claim := range claims {
		page.Field(r.Word(claim.Relation), claim.Claim+" ("+claim.SourceID+": "+claim.ObjectID+")")
	}
	page.Heading(r.T("Where it looked"))
	for _, search := range coverage {
		page.Field(search.SourceID, pane.Dotted(search.Query, r.Word(search.Status), r.Phrase(search.Limitations)))
	}
}

func (p *Pane) atlasActions() []keys.Action {
	env := p.env
	done := func(outcome atlas.Outcome) {
		p.view.Refresh()
		env.Say("The atlas answers: %s.", env.Word(outcome.Status))
	}
	return []keys.Action{
		shelf.Act(p.view, "accept-proposal", "Make the proposal the task's next revision", func(proposal atlas.Proposal) {
			dialog.Confirm(env, env.T("Make the proposal the task's next revision"), proposal.Package,
				env.T("Accept it"), func() { pane.Ask(env, atlas.OpSubmit, atlas.Submission{Package: proposal.Package}, done) })
		}, func(proposal atlas.Proposal) bool { return proposal.Status == "awaiting_review" }).As(keys.Review).Hinted("accept"),
		shelf.Act(p.view, "retry-delivery", "Try again to publish the delivery", func(d atlas.Delivery) {
			pane.Ask(env, atlas.OpRetry, atlas.DeliveryRef{DeliveryID: d.ID}, done)
		}, func(d atlas.Delivery) bool { return d.Status != "completed" }).As(keys.Run).Hinted("retry"),
		shelf.Act(p.view, "index-task", "Index this revision's files for search", func(task atlas.Task) {
			pane.Ask(env, atlas.OpIndex, atlas.TaskRef{TaskID: task.TaskID, Revision: &task.Revision}, done)
		}, func(task atlas.Task) bool { return task.Revision > 0 }).On("S"),
	}
}

// newTask also makes the atlas and the task's project, if need be.
func (p *Pane) newTask() {
	t := p.env.T
	var projects, sources []string
	pane.Call(p.env, atlas.OpProjects, op.None{}, func(known atlas.Projects, _ error) {
		for _, project := range known.Projects {
			projects = append(projects, project.Title)
		}
	})
	pane.Ask(p.env, atlas.OpDescribe, op.None{}, func(d atlas.Description) { sources = d.SourceIDs })
	title, objective, constraints := form.Text(t("Title"), "").Required(), prose(t("Objective"), "").Required(), prose(t("Constraints"), "").Help(t("One on each line."))
	group := form.Text(t("Project"), "").Required().Among(func() []string { return projects }).Help(t("Tasks are grouped in projects. A new name makes one."))
	allowed := form.Text(t("Sources"), "").Several().Among(func() []string { return sources }).When(func() bool { return len(sources) > 0 })
	drafts.Form(p.env, "task", t("Task"), "save", []*form.Field{title, objective, constraints, group, allowed}, func(f *form.Form) {
		in, name := atlas.NewTask{Title: title.Value(), Objective: objective.Value(), Constraints: constraints.Lines(), SourceIDs: allowed.Values()}, group.Value()
		shelf.Fetch(p.env, func(r shelf.Reader) (_ atlas.Task, err error) {
			if in.ProjectID, err = atlasProject(r, name); err != nil {
				return atlas.Task{}, err
			}
			return shelf.Get(r, atlas.OpCreateTask, in)
		}, form.Then(f, func(task atlas.Task) { p.view.Show(atlasSection, task.TaskID) }))
	})
}

func atlasProject(r shelf.Reader, title string) (id string, _ error) {
	known, err := shelf.Get(r, atlas.OpProjects, op.None{})
	if op.CodeOf(err) == op.NotFound {
		_, err = shelf.Get(r, atlas.OpInitialize, op.None{})
	}
	if err != nil {
		return "", err
	} else if at := slices.IndexFunc(known.Projects, func(project atlas.Project) bool { return project.Title == title }); at >= 0 {
		return known.Projects[at].ProjectID, nil
	}
	made, err := shelf.Get(r, atlas.OpCreateProject, atlas.NewProject{Title: title})
	return made.ProjectID, err
}
