package svg

import (
	"slices"
	"strings"

	"omicos/figures/svg/syntax"
)

// What reading costs, in painted pixels.
const (
	byteCost     = 4
	selectorCost = 10
)

// styleOf returns the style of n, given that of the element that draws it.
func (r *renderer) styleOf(n *node, inherited *style) style {
	s := *inherited
	s.own = own{opacity: 1, stopOpacity: 1, stopColor: black}
	for _, a := range n.attributes {
		if a.Name != "href" || n.name != "image" { // an image is decoded only once
			r.spend(byteCost * (len(a.Value) + 1))
		}
		r.set(&s, inherited, a)
	}

	blocks := make([][]syntax.Declaration, 0, 8)
	for i := range r.rules {
		if r.matches(n, r.rules[i].Selector) {
			blocks = append(blocks, r.rules[i].Declarations)
		}
	}
	blocks = append(blocks, r.inlineStyle(n.get("style")))
	for _, important := range []bool{false, true} {
		for _, block := range blocks {
			for _, d := range block {
				if d.Important == important && r.spend(byteCost*(len(d.Value)+1)) {
					r.setFromCSS(&s, inherited, d)
				}
			}
		}
	}
	return s
}

// inlineStyle remembers, since the points of a plot share a few styles.
func (r *renderer) inlineStyle(text string) []syntax.Declaration {
	declarations, known := r.styles[text]
	if !known {
		declarations = syntax.Declarations(text)
		r.styles[text] = declarations
	}
	return declarations
}

func (r *renderer) setFromCSS(s, inherited *style, d syntax.Declaration) {
	switch d.Name {
	case "transform", "translate", "scale", "animation", "animation-name", "d", "r", "rx", "ry", "cx", "cy", "x", "y":
		if d.Value != "none" {
			r.fail(unsupported("%s in CSS", d.Name))
		}
	default:
		r.set(s, inherited, d)
	}
}

func (r *renderer) matches(n *node, selector []syntax.Step) bool {
	step, outer := selector[len(selector)-1], selector[:len(selector)-1]
	if !r.spend(selectorCost+len(n.attributes)) || step.Element != "" && step.Element != n.name || step.ID != "" && step.ID != n.get("id") {
		return false
	}
	for _, class := range step.Classes {
		if classes := n.get("class"); !r.spend(selectorCost+byteCost*len(classes)) || !slices.Contains(strings.Fields(classes), class) {
			return false
		}
	}
	if len(outer) == 0 {
		return true
	}
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if found := r.matches(ancestor, outer); found || step.Child {
			return found
		}
	}
	return false
}

// styleInPlace returns the style of a clip, mask, pattern, marker or gradient,
// which inherits from where it is written and not from where it is used.
func (r *renderer) styleInPlace(n *node) style {
	inherited := initialStyle()
	if n.parent != nil {
		inherited = r.styleInPlace(n.parent)
	}
	return r.styleOf(n, &inherited)
}
