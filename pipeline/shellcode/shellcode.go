// Package shellcode answers questions about a shell step's code without running it.
// Code that does not parse uses nothing and asks nothing; bash reports its error.
package shellcode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// place is the nodes that enclose one, from the outermost.
type place []syntax.Node

func walk(code string, visit func(syntax.Node, place)) {
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return
	}
	var within place
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			within = within[:len(within)-1]
		} else {
			visit(node, within)
			within = append(within, node)
		}
		return true
	})
}

func calls(node syntax.Node, commands ...string) bool {
	call, isCall := node.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && slices.Contains(commands, call.Args[0].Lit())
}

// inCondition reports whether the nearest command only looks at its words.
func (p place) inCondition() bool {
	for _, node := range slices.Backward(p) {
		switch node.(type) {
		case *syntax.TestClause, *syntax.CaseClause, *syntax.ArithmCmd:
			return true
		case *syntax.CallExpr, *syntax.Stmt:
			return calls(node, "[", "test", ":")
		}
	}
	return false
}

func (p place) inFunction() bool {
	return slices.ContainsFunc(p, func(node syntax.Node) bool {
		_, isFunction := node.(*syntax.FuncDecl)
		return isFunction
	})
}

// AsksIfSourced reports whether code would behave otherwise under source than as a program.
func AsksIfSourced(code string) (asks bool) {
	walk(code, func(node syntax.Node, at place) {
		if use, expands := node.(*syntax.ParamExp); expands && use.Param != nil {
			stack := use.Param.Value == "FUNCNAME" || use.Param.Value == "BASH_LINENO"
			asks = asks || stack && at.inCondition() || use.Length && (stack || use.Param.Value == "BASH_SOURCE")
		}
		asks = asks || calls(node, "return", "caller") && !at.inFunction()
	})
	return asks
}

// Given lists the variables that code expands and does not set itself. The
// value is true where it takes one as a single word, which of an array is the first item.
func Given(code string) map[string]bool {
	asWord, own := map[string]bool{}, map[string]bool{}
	// An assignment such as genes=${genes:-CD4} passes the given value on.
	assignments := map[*syntax.Assign]bool{}
	walk(code, func(node syntax.Node, at place) {
		switch node := node.(type) {
		case *syntax.Assign:
			if call, inCall := at[len(at)-1].(*syntax.CallExpr); node.Name != nil && !node.Append && (node.Value != nil || node.Array != nil) && (!inCall || len(call.Args) == 0) {
				assignments[node] = true
			}
		case *syntax.WordIter:
			own[node.Name.Value] = true
		case *syntax.CallExpr:
			if calls(node, "read", "mapfile", "readarray", "getopts") {
				for _, word := range node.Args[1:] {
					own[word.Lit()] = true
				}
			}
		case *syntax.ParamExp:
			if node.Param == nil {
				return
			}
			name := node.Param.Value
			onlyAsksIfSet := node.Exp != nil && (node.Exp.Op == syntax.AlternateUnset || node.Exp.Op == syntax.AlternateUnsetOrNull)
			word := node.Index == nil && !onlyAsksIfSet && !at.inCondition()
			for _, outer := range at {
				if assignment, assigns := outer.(*syntax.Assign); assigns && word && assignment.Name != nil && assignment.Name.Value == name {
					_, stands := assignments[assignment]
					assignments[assignment], word = false, !stands || assignment.Array != nil
				}
			}
			asWord[name] = asWord[name] || word
		}
	})
	for assignment, sets := range assignments {
		own[assignment.Name.Value] = own[assignment.Name.Value] || sets
	}
	for name, isOwn := range own {
		if isOwn {
			delete(asWord, name)
		}
	}
	return asWord
}
