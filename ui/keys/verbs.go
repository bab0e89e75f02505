package keys

// Verb is something that many panes do. It has the same keys and the same word in all of them.
type Verb struct {
	// Word names it in the footer and in the settings.
	Word  string
	Keys  []string
	Label string
}

// The verbs.
var (
	Back     = Verb{"back", []string{"esc", "backspace"}, "Go back"}
	Search   = Verb{"search", []string{"/", "ctrl+f"}, "Search"}
	Filter   = Verb{"filter", []string{"f"}, "Show only some rows"}
	New      = Verb{"new", []string{"n", "ctrl+n"}, "Make a new one"}
	Edit     = Verb{"edit", []string{"e"}, "Edit it"}
	Delete   = Verb{"delete", []string{"d d"}, "Delete it"}
	Undo     = Verb{"undo", []string{"u", "ctrl+z"}, "Undo"}
	Save     = Verb{"save", []string{"s", "ctrl+s"}, "Save"}
	Run      = Verb{"run", []string{"r", "ctrl+r"}, "Run it, or run it again"}
	Stop     = Verb{"stop", []string{"x", "ctrl+c"}, "Stop work that is under way"}
	Review   = Verb{"review", []string{"a"}, "Approve it, or decide otherwise"}
	Withdraw = Verb{"withdraw", []string{"x"}, "Withdraw it; its history stays"}
	Refresh  = Verb{"refresh", []string{"R"}, "Read it again"}
	Import   = Verb{"import", []string{"I"}, "Bring files in"}
	Export   = Verb{"export", []string{"X"}, "Write it to a file"}
	Copy     = Verb{"copy", []string{"y"}, "Copy it to the clipboard"}
	Why      = Verb{"why", []string{"w"}, "Show where it came from"}
	Cite     = Verb{"cite", []string{"@"}, "Cite it in a finding, a plan's step or a dossier"}
	Figure   = Verb{"figure", []string{"F"}, "Show the figure in full"}
	History  = Verb{"history", []string{"H", "alt+h"}, "Show what came before"}
	Compare  = Verb{"compare", []string{"="}, "Compare two"}
	MoveUp   = Verb{"move-up", []string{"K", "alt+up"}, "Move it up"}
	MoveDown = Verb{"move-down", []string{"J", "alt+down"}, "Move it down"}

	Down     = Verb{"down", []string{"down", "j"}, "Down"}
	Up       = Verb{"up", []string{"up", "k"}, "Up"}
	PageDown = Verb{"page-down", []string{"pgdown", "ctrl+d"}, "Page down"}
	PageUp   = Verb{"page-up", []string{"pgup", "ctrl+u"}, "Page up"}
	Start    = Verb{"start", []string{"g", "home"}, "Go to the start"}
	End      = Verb{"end", []string{"G", "end"}, "Go to the end"}
)

// Common is the table in the settings that rebinds a verb in every pane.
const Common = "common"

// Vocabulary lists the verbs as a scope. None of its actions can be run.
func Vocabulary() Scope {
	scope := Scope{Name: Common, Title: "The same in every pane"}
	for _, v := range []Verb{
		Back, Search, Filter, New, Edit, Delete, Undo, Save, Run, Stop, Review, Withdraw, Refresh,
		Import, Export, Copy, Why, Cite, Figure, History, Compare, MoveUp, MoveDown,
	} {
		scope.Actions = append(scope.Actions, v.Do(v.Label, nil).Hinted(""))
	}
	scope.Actions = append(scope.Actions, Moves(nil, nil, nil)...)
	return scope
}

// Do declares an action that is this verb, under its word.
func (v Verb) Do(label string, run func()) Action { return Do(v.Word, label, run).As(v) }

// As gives the action a verb's keys and word.
func (a Action) As(v Verb) Action {
	a.Verb, a.Keys, a.Hint = v.Word, v.Keys, v.Word
	return a
}

// Moves are the keys that go through any list or text. Each function gets 1 for down and -1 for up.
func Moves(step, page, toEdge func(direction int)) []Action {
	move := func(v Verb, run func(int), direction int) Action {
		action := v.Do(v.Label, func() { run(direction) }).Hinted("")
		action.Moves = true
		return action
	}
	return []Action{
		move(Down, step, 1), move(Up, step, -1), move(PageDown, page, 1), move(PageUp, page, -1), move(Start, toEdge, -1), move(End, toEdge, 1),
	}
}

// Reading is Moves for a text, where space and b turn pages too, as in less.
func Reading(step, page, toEdge func(direction int)) []Action {
	moves := Moves(step, page, toEdge)
	moves[2] = moves[2].On(append([]string{"space"}, PageDown.Keys...)...)
	moves[3] = moves[3].On(append([]string{"b"}, PageUp.Keys...)...)
	return moves
}
