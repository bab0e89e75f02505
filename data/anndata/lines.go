package anndata

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"omicos/internal/human"
)

// Line is one element in words or, without a Slot, the heading of a modality. Its texts are not safe for a terminal.
type Line struct {
	Modality string
	// Slot is such as obs. First marks the first of its lines.
	Slot  string
	First bool
	// Name is empty for X, raw and the names of rows.
	Name, Kind, Detail string
}

// Size is the shape in words.
func (s Summary) Size() string { return dimensions(s.Shape[:]) }

// Lines lists the elements, and then those of each modality.
func (s Summary) Lines() (lines []Line) {
	add := func(slot string, elements ...Element) {
		for i, e := range elements {
			lines = append(lines, Line{s.Name, slot, i == 0, e.Name, cmp.Or(e.Dtype, e.Encoding), e.detail()})
		}
	}
	for _, matrix := range []*Element{s.X, s.Raw} {
		if matrix != nil {
			lines = append(lines, Line{s.Name, matrix.Name, true, "", matrix.Dtype, matrix.detail()})
		}
	}
	withNames := func(names Element, columns []Element) []Element {
		return append([]Element{{Dtype: "names", Examples: names.Examples}}, columns...)
	}
	add("layers", s.Layers...)
	add("obsm", s.Obsm...)
	add("obs", withNames(s.ObsNames, s.Obs)...)
	add("var", withNames(s.VarNames, s.Var)...)
	add("varm", s.Varm...)
	add("obsp", s.Obsp...)
	add("varp", s.Varp...)
	add("uns", s.Uns...)
	for _, part := range s.Modalities {
		lines = append(append(lines, Line{Modality: part.Name, Detail: part.Size()}), part.Lines()...)
	}
	return lines
}

func (e Element) detail() string {
	examples := slices.Clone(e.Examples)
	for i, example := range examples {
		if number, err := strconv.ParseFloat(example, 64); err == nil && strings.HasPrefix(strings.ToLower(e.Dtype), "float") {
			examples[i] = strconv.FormatFloat(number, 'g', 6, 64)
		} else if example == "" {
			examples[i] = "NA"
		}
	}
	listed := strings.Join(examples, ", ")
	switch {
	case e.Encoding == "csr" || e.Encoding == "csc":
		filled := float64(e.Stored) / max(1, float64(e.Shape[0])*float64(e.Shape[1]))
		return fmt.Sprintf("%s, %.3g%% filled, %s", strings.ToUpper(e.Encoding), 100*filled, dimensions(e.Shape))
	case e.Categories > 0:
		return human.Thousands(e.Categories) + ": " + listed + strings.Repeat(", …", min(1, e.Categories-len(examples)))
	case len(e.Shape) > 0 && listed != "":
		return dimensions(e.Shape) + ": " + listed
	}
	return cmp.Or(dimensions(e.Shape), listed)
}

func dimensions(shape []int) string {
	var sizes []string
	for _, size := range shape {
		sizes = append(sizes, human.Thousands(size))
	}
	return strings.Join(sizes, " × ")
}
