package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/lcs"
	"omicos/internal/op"
	"omicos/notebook"
)

// explainRun needs no pin: the revision fixes both the cell and its kernel.
func (s *Service) explainRun(call op.Call, in *RunCellInput) (op.Preview, error) {
	if err := s.reachable(call, in.ID); err != nil {
		return op.Preview{}, err
	}
	return edit(s, in.ID, func(d *document) (preview op.Preview, err error) {
		if err := d.checkRevision(in.Revision); err != nil {
			return preview, err
		}
		target, err := d.target(call.Caller)
		if err != nil {
			return preview, err
		}
		submissions, err := d.submissions(RunInput{Cells: []string{in.CellID}})
		if err != nil {
			return preview, err
		}
		number := 1 + slices.IndexFunc(d.content.Cells, func(cell notebook.Cell) bool { return cell.ID == in.CellID })
		return op.Preview{
			Title: fmt.Sprintf("Run cell %d of %s", number, d.path), Kernel: target.Kernel,
			Parts: []op.Part{{Language: string(target.Language), Text: submissions[0].Code}},
		}, nil
	})
}

func (s *Service) explainUpdate(call op.Call, in *UpdateInput) (op.Preview, error) {
	if err := in.check(); err != nil {
		return op.Preview{}, err
	}
	if in.Action == "create" {
		content, err := in.newContent()
		if err != nil {
			return op.Preview{}, err
		}
		preview := op.Preview{Title: "Create " + s.freeName(in.Title), Parts: differences(new(notebook.Notebook), content)}
		if in.Imported != "" {
			preview.Parts = append(preview.Parts, op.Part{Label: "also imported", Text: "The outputs and metadata that came with these cells. " +
				"The notebook asks for the kernel " + cmp.Or(content.KernelName(), content.LanguageName(), "python") + "."})
		}
		return preview, nil
	}
	if err := s.reachable(call, in.ID); err != nil {
		return op.Preview{}, err
	}
	return edit(s, in.ID, func(d *document) (op.Preview, error) {
		if err := d.checkRevision(in.Revision); err != nil {
			return op.Preview{}, err
		}
		after := d.content.Clone()
		if err := in.apply(after); err != nil {
			return op.Preview{}, err
		}
		preview := op.Preview{Title: "Edit " + d.path, Parts: differences(d.content, after)}
		if in.Title != d.record.Title {
			preview.Parts = append(preview.Parts, op.Part{Label: "title", Before: new(d.record.Title), Text: in.Title})
		}
		return preview, nil
	})
}

// differences has a part for each cell that is new, changed, moved or removed.
func differences(before, after *notebook.Notebook) (parts []op.Part) {
	part := func(cell notebook.Cell, label, from, to string) op.Part {
		language := string(cell.Kind())
		if cell.Kind() == notebook.Code {
			language = cmp.Or(after.LanguageName(), "python")
		}
		return op.Part{Label: label, Language: language, Before: &from, Text: to}
	}
	was, stays := positions(before), positions(after)
	inOrder := map[string]bool{}
	for _, step := range lcs.Steps(cellIDs(before), cellIDs(after)) {
		inOrder[step.Text] = step.Change == lcs.Kept
	}
	same := 0
	for i, cell := range after.Cells {
		var changes []string
		old := notebook.NewCell(cell.ID, cell.Kind(), "")
		if at := was[cell.ID]; at == 0 {
			changes = append(changes, "new "+string(cell.Kind()))
		} else {
			if old = before.Cells[at-1]; old.Source() != cell.Source() {
				changes = append(changes, "changed")
			}
			if !inOrder[cell.ID] {
				changes = append(changes, fmt.Sprintf("moved from %d", at))
			}
		}
		if old.Kind() != cell.Kind() {
			changes = append(changes, fmt.Sprintf("from %s to %s", old.Kind(), cell.Kind()))
		}
		if !slices.Equal(old.Tags(), cell.Tags()) {
			changes = append(changes, fmt.Sprintf("tags from %q to %q", old.Tags(), cell.Tags()))
		}
		if len(changes) == 0 {
			same++
			continue
		}
		parts = append(parts, part(cell, fmt.Sprintf("cell %d: %s", i+1, strings.Join(changes, ", ")), old.Source(), cell.Source()))
	}
	for i, cell := range before.Cells {
		if stays[cell.ID] == 0 {
			parts = append(parts, part(cell, fmt.Sprintf("the present cell %d: removed, with any outputs", i+1), cell.Source(), ""))
		}
	}
	if same > 0 {
		parts = append(parts, op.Part{Label: human.Count(same, "cell") + " unchanged"})
	}
	return parts
}

// positions numbers the cells from 1, by ID.
func positions(content *notebook.Notebook) map[string]int {
	at := map[string]int{}
	for i, cell := range content.Cells {
		at[cell.ID] = i + 1
	}
	return at
}

func cellIDs(content *notebook.Notebook) (ids []string) {
	for _, cell := range content.Cells {
		ids = append(ids, cell.ID)
	}
	return ids
}
