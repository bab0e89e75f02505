package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/agent/chat/llm"
	"omicos/agent/result"
	"omicos/execution"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/notebook"
	"omicos/notebook/document"
)

// fixPart bounds each of the error, the earlier code and the variables in a request for a fix, in bytes.
const fixPart = 4000

const editToolName = "omicos_edit_cell"

// cellEdit is the arguments of omicos_edit_cell.
type cellEdit struct {
	Notebook string  `json:"notebook"`
	Cell     string  `json:"cell_id"`
	Source   *string `json:"source"`
}

// editTool is omicos_notebook_update for one cell, so that a model need not write out the others, and cannot lose them.
func (t *turn) editTool() tool {
	const schema = `{"type":"object","properties":{"notebook":{"type":"string","description":"its path or ID"},"cell_id":{"type":"string"},` +
		`"source":{"type":"string","description":"the cell's whole new source"}},"required":["notebook","cell_id","source"]}`
	return tool{
		llm.Tool{Name: editToolName, Description: "Replace one cell's source. The researcher approves the difference. Runs nothing.", Schema: jsontext.Value(schema)}, "",
		func(arguments jsonx.Object) (result.Result, error) {
			var edit cellEdit
			if jsonx.Unmarshal(jsonx.Raw(arguments), &edit) != nil || edit.Notebook == "" || edit.Source == nil {
				return result.Result{}, op.Errorf(op.Invalid, "%s needs notebook, cell_id and source, as strings", editToolName)
			}
			return t.editCell(edit)
		},
	}
}

func (t *turn) editCell(edit cellEdit) (result.Result, error) {
	read, at, err := t.readCell(t.Call, edit.Notebook, edit.Cell)
	if err != nil {
		return result.Result{}, err
	}
	cell := read.Cells[at].Cell
	if cell.Source == *edit.Source {
		return result.Result{}, op.Errorf(op.Invalid, "the cell has that source already")
	}
	cell.Source, t.edited = *edit.Source, true
	saved, err := t.service.host.Registry.Invoke(t.Call, document.ToolUpdate.Name, jsonx.Raw(document.UpdateInput{
		Action: "save", Title: read.Title, ID: read.ID, Revision: read.Revision, Patch: true, Cells: string(jsonx.Raw([]document.Cell{cell})),
	}))
	if err != nil {
		return result.Result{}, err
	}
	return result.Result{Text: fmt.Sprintf("Saved as revision %d. The cell has not been run.", saved.(document.Document).Revision)}, nil
}

func (t *turn) readCell(call op.Call, path, id string) (read document.Document, at int, err error) {
	output, err := t.service.host.Registry.Invoke(call, document.ToolState.Name, jsonx.Raw(document.StateInput{ID: path}))
	if err != nil {
		return read, 0, err
	}
	read, _ = output.(document.Document)
	if at = slices.IndexFunc(read.Cells, func(cell document.DocumentCell) bool { return cell.ID == id }); at < 0 {
		err = op.Errorf(op.NotFound, "%s has no cell with the ID %q", path, id)
	}
	return read, at, err
}

// fixRequest is the question about a failed cell.
func (t *turn) fixRequest(call op.Call) (text, added string, err error) {
	read, at, err := t.readCell(call, t.in.Notebook, t.in.Cell)
	if err != nil {
		return "", "", err
	}
	cell, failure := read.Cells[at], read.Cells[at].ImportedOutputs
	if cell.Result != nil {
		failure = cell.Result.Error
	}
	if failure = strings.TrimSpace(human.Text(failure)); failure == "" {
		return "", "", op.Errorf(op.Invalid, "the cell has not failed as it is now; run it again first")
	}
	var earlier, variables strings.Builder
	for _, other := range read.Cells[:at] {
		if other.Kind == notebook.Code {
			earlier.WriteString(other.Source + "\n\n")
		}
	}
	looked, _ := t.service.host.Registry.Invoke(call, execution.ToolContext.Name, jsonx.Raw(execution.ContextInput{Kernel: read.Kernel, Language: string(read.Language)}))
	state, _ := looked.(execution.ScienceContext)
	for _, v := range state.Variables {
		fmt.Fprintln(&variables, v.Name, v.Type, v.Shape, strings.Join(v.Details, "; "))
	}
	added = fmt.Sprintf("\n\n%s\nnotebook: %s\ncell_id: %s\nkernel: %s (%s)\n\n<code_above>\n%s</code_above>\n<variables>\n%s</variables>\n<cell>\n%s\n</cell>\n<error>\n%s\n</error>",
		fixPrompt, read.Path, cell.ID, read.Kernel, read.Language,
		human.Cut(earlier.String(), fixPart), human.Cut(variables.String(), fixPart), cell.Source, human.Cut(failure, fixPart))
	return fmt.Sprintf("Fix cell %d of %s: %s", at+1, read.Path, human.Headline(failure[strings.LastIndexByte(failure, '\n')+1:], 200)), added, nil
}

// offerFix takes a reply's one block of code as the fix, from a model that cannot or did not call the tool.
func (t *turn) offerFix(reply string) error {
	parts := strings.Split("\n"+reply, "\n```")
	if t.in.Cell == "" || t.edited || len(parts) != 3 {
		return nil
	}
	language, source, _ := strings.Cut(parts[1], "\n")
	if source == "" || !slices.Contains([]string{"", "python", "py", "r"}, strings.ToLower(strings.TrimSpace(language))) {
		return nil // such as a shell command that installs a package
	}
	t.update(func() { t.tool = editToolName })
	_, err := t.editCell(cellEdit{t.in.Notebook, t.in.Cell, &source})
	switch {
	case t.Err() != nil:
		return t.Err()
	case op.CodeOf(err) == op.Denied:
		return t.notify("The cell was not changed.")
	case err != nil:
		return t.notify("The cell was not changed: " + err.Error() + ".")
	}
	return t.notify("The cell was changed, and has not been run.")
}
