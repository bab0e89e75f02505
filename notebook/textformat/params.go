package textformat

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"omicos/notebook/params"
)

const paramsNote = "# From params in the front matter\n"

var plainName = pattern(`^[A-Za-z][\w.]*$`)

// paramCells returns two cells that give R the front matter's params. The first
// holds the defaults as variables, so that parameters injected after it reach the list that the second builds.
func paramCells(header *yaml.Node) []Cell {
	declared := child(header, "params")
	if declared == nil || declared.Kind != yaml.MappingNode || len(declared.Content) == 0 {
		return nil
	}
	var names, assignments []string
	for pair := range slices.Chunk(declared.Content, 2) {
		name := pair[0].Value
		names = append(names, name)
		if !plainName().MatchString(name) {
			name = quote(name)
		}
		assignments = append(assignments, name+" <- "+rValue(cmp.Or(child(pair[1], "value"), pair[1])))
	}
	cells := []Cell{
		{Kind: code, Source: paramsNote + strings.Join(assignments, "\n"), Tags: []string{"parameters", "remove-cell"}},
		{Kind: code, Source: paramsNote + "params <- mget(c(" + quoteAll(names) + "))\nrm(list = names(params))", Tags: []string{"remove-cell"}},
	}
	for i := range cells {
		cells[i].Origin = &Origin{cell: cells[i], generated: true}
	}
	return cells
}

// insertParamCells puts them below the front matter, around any parameters that an earlier run injected.
func (f *File) insertParamCells(header *yaml.Node) {
	cells := paramCells(header)
	if cells == nil || f.Kernel.engine() != "r" {
		return
	}
	below := 1
	if len(f.Cells) > 1 && slices.Contains(f.Cells[1].Tags, "injected-parameters") {
		below++
	}
	f.Cells = slices.Insert(slices.Insert(f.Cells, below, cells[1]), 1, cells[0])
}

// rValue writes a YAML value as R's yaml package would read it.
func rValue(node *yaml.Node) string {
	var items []string
	switch node.Kind {
	case yaml.AliasNode:
		if node.Alias.Kind != yaml.ScalarNode {
			return `stop("omicos cannot expand the YAML alias of a list in params")`
		}
		return rValue(node.Alias)
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, quote(pair[0].Value)+" = "+rValue(pair[1]))
		}
		return "list(" + strings.Join(items, ", ") + ")"
	case yaml.SequenceNode:
		function := "list("
		if len(node.Content) > 0 && !slices.ContainsFunc(node.Content, func(item *yaml.Node) bool {
			return item.Kind != yaml.ScalarNode || item.ShortTag() != node.Content[0].ShortTag()
		}) {
			function = "c("
		}
		for _, item := range node.Content {
			items = append(items, rValue(item))
		}
		return function + strings.Join(items, ", ") + ")"
	}
	return rScalar(node)
}

// rScalar follows R's yaml package, whose numbers have no _, no base 2 and no base 60.
func rScalar(node *yaml.Node) string {
	switch {
	case node.Tag == "!r" || node.Tag == "!expr":
		return node.Value
	case node.Style != 0 || strings.ContainsAny(node.Value, "_:") || strings.HasPrefix(node.Value, "0b"):
		return quote(node.Value)
	case node.Value == ".na":
		return "NA"
	}
	switch value := params.YAMLScalar(node.Value).(type) {
	case string:
		return quote(value)
	case *big.Int:
		if value.BitLen() < 32 {
			return value.String() + "L"
		}
		return value.String()
	default:
		return params.Literal("r", value)
	}
}
