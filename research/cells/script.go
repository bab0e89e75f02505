package cells

import (
	"fmt"
	"strings"

	"omicos/execution"
	"omicos/internal/jsonx"
)

func script(cell Cell, outputs []string, body string) string {
	return fmt.Sprintf("# @cell: %s\n# @title: %s\n# @language: %s\n# @seed: %d\n# @params: %s\n# @inputs: %s\n# @outputs: %s\n\n%s",
		cell.ID, oneLine(cell.Title), cell.Language, *cell.Seed, jsonx.Raw(cell.Params), jsonx.Raw(cell.Inputs), jsonx.Raw(outputs), body)
}

// splitScript takes the header off a script that has one. Only the header says which outputs were declared.
func splitScript(text string) (body string, outputs []string) {
	if !strings.HasPrefix(text, "# @cell: ") {
		return text, nil
	}
	for strings.HasPrefix(text, "# @") {
		line, rest, _ := strings.Cut(text, "\n")
		if list, found := strings.CutPrefix(line, "# @outputs: "); found {
			_ = jsonx.Unmarshal([]byte(list), &outputs) // a list that was edited into nonsense declares nothing
		}
		text = rest
	}
	return strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n"), outputs
}

func (f folder) readScript(cell *Cell) (body string, outputs []string, err error) {
	text, err := f.read(cell.Script, 8*execution.MaxCode)
	body, outputs = splitScript(string(text))
	return body, outputs, err
}
