package provenance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/human"
)

// Role is what a piece of a tree is, for painting.
type Role int

// The roles.
const (
	Name Role = iota
	Aside
	Good
	Doubtful
	Bad
)

// Style is how a tree is worded. The zero Style gives a short one in plain English.
type Style struct {
	// All shows every step, input and line of code.
	All bool
	// Width, if set, is where long lines are broken.
	Width int
	T     func(text string, arguments ...any) string
	// Phrase translates what is written already, such as who ran a step.
	Phrase func(string) string
	Paint  func(Role, string) string
}

// Without All, a tree stops at these.
const (
	mostSteps, mostInputs, mostLines = 60, 12, 6
)

// tooDeep keeps room for the text. A long chain goes on below, from the left edge.
func (t *tree) tooDeep(depth int) bool {
	const usualWidth, room, indent = 100, 56, 3
	return depth > max(3, (cmp.Or(t.Width, usualWidth)-room)/indent)
}

type node struct {
	head     string
	notes    []string
	code     []string
	children []*node
}

type tree struct {
	Style
	steps map[string]*Step
	shown map[string]bool
	// deeper are the steps that are shown apart, below.
	deeper []*Step
}

// Tree draws the trail, with what has changed at the top. Its lines are safe for a terminal.
func (trail Trail) Tree(style Style) []string {
	t := &tree{Style: style, steps: map[string]*Step{}, shown: map[string]bool{}}
	if t.T == nil {
		t.T = fmt.Sprintf
	}
	if t.Phrase == nil {
		t.Phrase = func(text string) string { return text }
	}
	if t.Paint == nil {
		t.Paint = func(_ Role, text string) string { return text }
	}
	for _, step := range trail.Steps {
		t.steps[step.ID] = step
	}
	var lines []string
	if len(trail.Changes) > 0 {
		lines = append(t.verdict(trail), "")
	}
	if trail.File != nil {
		lines = t.draw(lines, t.file(trail.File, "", 0), "", "")
	} else {
		t.deeper = trail.Steps[:1:1]
	}
	for i := 0; i < len(t.deeper) && !t.full(); i++ {
		if t.shown[t.deeper[i].ID] {
			continue
		} else if len(t.shown) > 0 {
			lines = append(lines, "")
		}
		lines = t.draw(lines, t.step(t.deeper[i], "", 0), "", "")
	}
	if left := len(trail.Steps) - len(t.shown); left > 0 {
		lines = append(lines, "", t.Paint(Aside, t.T("Steps not shown: %d. omicos why --all shows them.", left)))
	}
	if len(trail.Changes) == 0 && len(trail.Steps) > 0 {
		lines = append(lines, "", t.Paint(Good, t.T("No recorded input has changed.")))
	}
	return lines
}

func (t *tree) file(file *File, verb string, depth int) *node {
	n := &node{head: verb + t.Paint(Name, safe(file.Path)) + "  " + t.status(file), notes: []string{t.facts(file)}}
	origin := file.Origin
	if origin == nil {
		n.notes = append(n.notes, t.Paint(Doubtful, t.T("origin unknown: no recorded execution or import made it")))
		return n
	}
	var made *node
	switch step := t.steps[origin.Execution]; {
	case origin.Import != nil:
		made = t.imported(origin.Import)
	case step == nil || origin.Match == SamePath && depth > 0:
		made = &node{head: t.T("written by") + " " + t.T("execution %.8s", origin.Execution)}
	default:
		made = t.step(step, t.T("written by")+" ", depth+1)
	}
	made.notes = append(t.link(origin), made.notes...)
	n.children = []*node{made}
	return n
}

// step lists the earlier cells that it depends on side by side, however they depend on each other.
func (t *tree) step(step *Step, verb string, depth int) *node {
	if !t.shown[step.ID] && t.tooDeep(depth) {
		if !slices.Contains(t.deeper, step) {
			t.deeper = append(t.deeper, step)
		}
		return &node{head: verb + t.title(step) + t.Paint(Aside, " · "+t.T("see below"))}
	}
	known := t.shown[step.ID]
	n := t.cell(step, verb, depth)
	if known {
		return n
	}
	earlier, variables := []*Step{step}, map[string][]string{}
	for i := 0; i < len(earlier); i++ {
		for _, after := range earlier[i].After {
			if _, listed := variables[after.ID]; !listed {
				earlier = append(earlier, t.steps[after.ID])
			}
			variables[after.ID] = append(variables[after.ID], after.Variables...)
		}
	}
	earlier = earlier[1:]
	slices.SortFunc(earlier, func(a, b *Step) int { return b.EndedAt.Compare(a.EndedAt) })
	for _, cell := range earlier {
		verb := t.T("ran after")
		if names := slices.Compact(slices.Sorted(slices.Values(variables[cell.ID]))); len(names) > 0 {
			verb = t.T("used %s from", human.Headline(strings.Join(names, ", "), 40))
		}
		if !t.full() {
			n.children = append(n.children, t.cell(cell, verb+" ", depth+1, step))
		}
	}
	return n
}

func (t *tree) full() bool { return !t.All && len(t.shown) >= mostSteps }

// cell leaves out what it has in common with a later step that is shown.
func (t *tree) cell(step *Step, verb string, depth int, later ...*Step) *node {
	n := &node{head: verb + t.title(step)}
	if t.shown[step.ID] {
		n.head += t.Paint(Aside, " · "+t.T("see above"))
		return n
	} else if t.full() {
		return n
	}
	t.shown[step.ID] = true
	n.notes, n.code = t.circumstances(step, cmp.Or(later...)), t.code(step.Code)
	inputs := step.Inputs
	if !t.All && len(inputs) > mostInputs {
		inputs = slices.SortedStableFunc(slices.Values(inputs), func(a, b *File) int { return interest(b) - interest(a) })[:mostInputs]
	}
	for _, input := range inputs {
		n.children = append(n.children, t.file(input, t.T("read")+" ", depth+1))
	}
	if left := len(step.Inputs) - len(inputs); left > 0 {
		n.children = append(n.children, &node{head: t.Paint(Aside, t.T("and %d more files", left))})
	}
	return n
}

func interest(file *File) int {
	switch {
	case file.Status != Unchanged:
		return 2
	case file.Origin != nil:
		return 1
	}
	return 0
}

func (t *tree) draw(lines []string, n *node, first, rest string) []string {
	under := rest + "  "
	if len(n.children) > 0 {
		under = rest + "│ "
	}
	lines = t.wrap(lines, first, under, n.head)
	for _, note := range n.notes {
		lines = t.wrap(lines, under, under, note)
	}
	for _, line := range n.code {
		lines = t.wrap(lines, under+"  ", under+"    ", line)
	}
	for i, child := range n.children {
		if i < len(n.children)-1 {
			lines = t.draw(lines, child, rest+"├─ ", rest+"│  ")
		} else {
			lines = t.draw(lines, child, rest+"└─ ", rest+"   ")
		}
	}
	return lines
}
