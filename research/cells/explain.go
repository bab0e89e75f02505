package cells

import (
	"fmt"
	"strings"

	"omicos/internal/op"
)

// explainIn previews a change to a project, and pins the project.
func explainIn[In, Out any](s *Service, r op.Registry, tool op.Def[In, Out], ref func(*In) *ProjectRef, explain func(folder, *Manifest, In) (op.Preview, error)) {
	tool.Explain(r, func(call op.Call, in *In) (op.Preview, error) {
		f, m, err := s.open(call, *ref(in))
		if err != nil {
			return op.Preview{}, err
		}
		ref(in).Name = f.name
		preview, err := explain(f, m, *in)
		preview.Parts = append(preview.Parts, op.Part{Label: "Cell project", Text: f.root})
		return preview, err
	})
}

func (s *Service) explain(r op.Registry) {
	ToolInit.Explain(r, func(call op.Call, in *InitInput) (op.Preview, error) {
		f, language, err := s.toInit(call, *in)
		title := fmt.Sprintf("Make the cell project %s for %s, with a git repository", f.name, language.Kernel().Title())
		if f.exists(manifestFile) {
			title = "Open the cell project " + f.name
		}
		return op.Preview{Title: title, Parts: []op.Part{{Label: "Folder", Text: f.root}}}, err
	})
	ToolSetDir.Explain(r, func(call op.Call, in *DirInput) (op.Preview, error) {
		real, err := s.checkDir(call, in.Dir)
		return op.Preview{Title: "Keep cell projects in another folder", Parts: []op.Part{{Label: "Folder", Text: real}}}, err
	})
	explainIn(s, r, ToolRun, func(in *RunInput) *ProjectRef { return &in.ProjectRef }, func(f folder, m *Manifest, in RunInput) (op.Preview, error) {
		return previewRun(planNew(f, m, in))
	})
	explainIn(s, r, ToolRerun, func(in *RerunInput) *ProjectRef { return &in.ProjectRef }, func(f folder, m *Manifest, in RerunInput) (op.Preview, error) {
		return previewRun(planRerun(f, m, in))
	})
	explainIn(s, r, ToolFeedback, func(in *FeedbackInput) *ProjectRef { return &in.ProjectRef }, func(f folder, m *Manifest, in FeedbackInput) (op.Preview, error) {
		_, err := f.toNote(m, in)
		return op.Preview{Title: "Add feedback on " + in.ArtifactPath, Parts: []op.Part{{Text: in.Text}}}, err
	})
	explainIn(s, r, ToolMark, func(in *MarkInput) *ProjectRef { return &in.ProjectRef }, func(_ folder, m *Manifest, in MarkInput) (op.Preview, error) {
		_, err := m.cell(in.CellID)
		if in.Final {
			return op.Preview{Title: "Mark " + in.CellID + " as final"}, err
		}
		return op.Preview{Title: "Take the final mark off " + in.CellID}, err
	})
	explainIn(s, r, ToolDelete, func(in *CellRef) *ProjectRef { return &in.ProjectRef }, func(_ folder, m *Manifest, in CellRef) (op.Preview, error) {
		cell, err := m.cell(in.CellID)
		if err != nil {
			return op.Preview{}, err
		}
		return op.Preview{
			Title: fmt.Sprintf("Delete %s: %s", cell.ID, cell.Title), Parts: []op.Part{{Label: "Files to remove", Text: strings.Join(m.doomed(cell), "\n")}},
		}, nil
	})
}

// previewRun shows all the code, even of a rerun: the parent's may be a stranger's, which the owner has never seen.
func previewRun(r *run, err error) (op.Preview, error) {
	if err != nil {
		return op.Preview{}, err
	}
	language := r.cell.Language.Kernel()
	preview := op.Preview{Title: "Run the cell “" + r.cell.Title + "”", Kernel: "a fresh " + language.Title(), Parts: []op.Part{{Language: string(language), Text: r.body}}}
	if r.parent != nil {
		preview.Title += " as a new version of " + r.parent.ID
	}
	for _, part := range []op.Part{
		{Label: "Parameters", Text: op.Outline(r.cell.Params)}, {Label: "Seed", Text: fmt.Sprint(*r.cell.Seed)},
		{Label: "Inputs", Text: strings.Join(r.cell.Inputs, "\n")}, {Label: "Outputs", Text: strings.Join(r.declared, "\n")},
	} {
		if part.Text != "" && part.Text != "{}" {
			preview.Parts = append(preview.Parts, part)
		}
	}
	return preview, nil
}
