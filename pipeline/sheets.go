package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/notebook/params"
	"omicos/pipeline/segment"
)

const maxSheetBytes = 100_000_000

// sheets has the rows of each sample sheet, as JSON objects with the sample's name beside them.
type sheets map[string][]sheetRow

type sheetRow struct {
	Name   string         `json:"name"`
	Values jsontext.Value `json:"values"`
}

func readSheets(d Definition, resolve func(string) (string, error)) (sheets, error) {
	all := sheets{}
	for _, step := range d.Steps {
		if step.Each == "" || all[step.Each] != nil {
			continue
		}
		rows, err := readSheet(step.Each, d.columnsOf(step.Each), resolve)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, op.Errorf(op.Invalid, "step %s: there is no sample sheet %s; paths are relative to the project's root", step.ID, step.Each)
		} else if err != nil {
			return nil, op.Errorf(op.Invalid, "step %s: the sample sheet %s: %v", step.ID, step.Each, err)
		}
		seen, asWritten := map[string]bool{}, d.onlyShellReads(step.Each)
		for _, row := range rows {
			for i, entry := range row.Parameters {
				if _, isFloat := entry.Value.(float64); isFloat && asWritten {
					row.Parameters[i].Value = strings.Replace(row.Written[i], ",", ".", 1)
				}
			}
			name := params.Text(row.Parameters[0].Value)
			if seen[name] {
				name = fmt.Sprintf("%s (line %d)", name, row.Line)
			}
			seen[name] = true
			all[step.Each] = append(all[step.Each], sheetRow{name, params.JSON(row.Parameters)})
		}
	}
	return all, nil
}

// onlyShellReads reports whether a sheet's numbers only ever become text, where 0.10 is not 0.1.
func (d Definition) onlyShellReads(sheet string) bool {
	formatted := regexp.MustCompile(`\{\w+:`)
	return !slices.ContainsFunc(d.Steps, func(s Step) bool {
		return s.Each == sheet && (s.Language != Bash || slices.ContainsFunc(slices.Concat(d.Inputs, s.Inputs, s.written()), formatted.MatchString))
	})
}

func readSheet(path string, declared params.Declared, resolve func(string) (string, error)) ([]params.Row, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if stamp, err := filehash.StampOf(path); err != nil {
		return nil, err
	} else if stamp.Size > maxSheetBytes {
		return nil, errors.New("it is over 100 MB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := params.ParseSheet(data, declared)
	// Parameters are kept as JSON, in which these numbers would turn into text.
	for _, row := range rows {
		for i, entry := range row.Parameters {
			if number, _ := entry.Value.(float64); math.IsNaN(number) {
				row.Parameters[i].Value = nil
			} else if !finite(number) {
				return nil, fmt.Errorf("line %d: %s must be a finite number, or empty", row.Line, entry.Name)
			}
		}
	}
	return rows, err
}

// columnsOf is the names that a sheet's columns are matched to, in any letter case, with the defaults whose types they follow.
func (d Definition) columnsOf(sheet string) params.Declared {
	declared := d.parameters().Declare()
	add := func(pattern *regexp.Regexp, text string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			declared = append(declared, params.Declaration{Name: strings.Join(match[1:], "")})
		}
	}
	for _, step := range d.Steps {
		if step.Each != sheet {
			continue
		}
		if cell, found := parametersCell(step.Code); found && step.Notebook != "" {
			declared = append(declared, params.ParseDeclared(cell)...)
		}
		add(regexp.MustCompile(`\{(\w+)`), strings.Join(slices.Concat(step.Inputs, step.Outputs), " "))
		if add(parameterUse(), step.Code); step.Language == Bash {
			add(regexp.MustCompile(`\$\{?([a-z]\w*)`), step.Code)
		}
	}
	return slices.DeleteFunc(declared, func(d params.Declaration) bool { return d.Name == "" })
}

// parametersCell finds that cell in what segment.NotebookCode gives.
func parametersCell(code string) (source string, found bool) {
	for cell := range strings.SplitSeq("\n"+code, "\n"+segment.CellMark) {
		if tags, source, _ := strings.Cut(cell, "\n"); slices.Contains(strings.Fields(tags), "parameters") {
			return source, true
		}
	}
	return "", false
}
