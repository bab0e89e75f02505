package form

import (
	"slices"
	"strconv"
	"strings"

	"omicos/ui/editor"
	"omicos/ui/syntax"
)

type kind uint8

const (
	line kind = iota
	long
	choice
	toggle
)

// Field is one answer of a form. Its texts are shown as given, so translate them first.
type Field struct {
	kind                         kind
	label, help, placeholder     string
	first, example               string
	language                     syntax.Language
	options                      []Option
	required, several, suggested bool
	suggest                      func(typed string) []string
	when                         func() bool

	value   string
	editor  *editor.Editor
	top     int
	problem string
}

// Option is one value of a choice. Without a Label it shows as its Value.
type Option struct{ Value, Label string }

// Options makes an Option of each value.
func Options(values ...string) (options []Option) {
	for _, value := range values {
		options = append(options, Option{Value: value})
	}
	return options
}

// Text is one line of text.
func Text(label, value string) *Field { return &Field{label: label, first: value, value: value} }

// List makes a field of text hold several items, and returns it with what reads them back.
// A list that was not touched stays as it is, since an item may hold a comma.
func List(text func(label, value string) *Field, label string, items []string) (*Field, func() []string) {
	first := strings.Join(items, ", ")
	field := text(label, first).Several()
	return field, func() []string {
		if field.Value() == strings.TrimSpace(first) {
			return items
		}
		return field.Values()
	}
}

// Long is text or code of many lines, which can also be written in the user's editor.
func Long(label, value string, language syntax.Language) *Field {
	return &Field{kind: long, label: label, first: value, value: value, language: language}
}

// Choice is one of some options, the first unless value is another's.
func Choice(label, value string, options ...Option) *Field {
	f := &Field{kind: choice, label: label, options: options, value: value}
	if f.chosen() < 0 && len(options) > 0 {
		f.value = options[0].Value
	}
	return f
}

// Toggle is yes or no.
func Toggle(label string, on bool) *Field {
	return &Field{kind: toggle, label: label, value: strconv.FormatBool(on), options: Options("false", "true")}
}

// Help is shown while the field has the keys.
func (f *Field) Help(text string) *Field { f.help = text; return f }

// Placeholder is shown while the field is empty.
func (f *Field) Placeholder(text string) *Field { f.placeholder = text; return f }

// Example is shown while the field is empty, worded so that it is not taken for a default.
func (f *Field) Example(text string) *Field { f.example = text; return f }

// Required keeps the form from being submitted while the field is empty.
func (f *Field) Required() *Field { f.required = true; return f }

// Suggested selects the text, or the name in a path, so that typing replaces it.
func (f *Field) Suggested() *Field { f.suggested = true; return f }

// Several makes the text a list with commas between its items, each completed alone.
func (f *Field) Several() *Field { f.several = true; return f }

// When shows the field only while shown is true.
func (f *Field) When(shown func() bool) *Field { f.when = shown; return f }

// Suggest completes what is typed. It is asked at each draw, so it must be quick, and may have more to say later.
func (f *Field) Suggest(suggest func(typed string) []string) *Field { f.suggest = suggest; return f }

// Among completes from names: those that begin with what is typed, then those that hold it, in any letter case.
func (f *Field) Among(names func() []string) *Field {
	var asked string
	var searched, found []string
	return f.Suggest(func(typed string) []string {
		all := names()
		if typed != asked || len(all) != len(searched) || len(all) > 0 && &all[0] != &searched[0] {
			asked, searched, found = typed, all, matching(all, strings.ToLower(typed))
		}
		return found
	})
}

func matching(names []string, typed string) []string {
	var groups [3][]string
	for _, name := range names {
		switch lower := strings.ToLower(name); {
		case lower == typed:
			groups[0] = append(groups[0], name)
		case strings.HasPrefix(lower, typed):
			groups[1] = append(groups[1], name)
		case strings.Contains(lower, typed):
			groups[2] = append(groups[2], name)
		}
	}
	return slices.Concat(groups[:]...)
}

// Value is the text, without spaces at the ends of one line, or the chosen option's value.
func (f *Field) Value() string {
	switch {
	case f.editor == nil:
		return f.value
	case f.kind == line:
		return strings.TrimSpace(f.editor.Text())
	}
	return f.editor.Text()
}

// Values are the items of a list.
func (f *Field) Values() (items []string) {
	for item := range strings.SplitSeq(f.Value(), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Lines are a long text's lines that are not blank.
func (f *Field) Lines() (lines []string) {
	for line := range strings.Lines(f.Value()) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// On is a toggle's value.
func (f *Field) On() bool { return f.value == "true" }

// Set replaces the value.
func (f *Field) Set(value string) {
	if f.value = value; f.editor != nil {
		f.editor.Replace(0, len(f.editor.Text()), value)
	}
}

func (f *Field) shown() bool { return f.when == nil || f.when() }

func (f *Field) chosen() int {
	return slices.IndexFunc(f.options, func(o Option) bool { return o.Value == f.value })
}

func (f *Field) turn(by int) {
	if count := len(f.options); count > 0 {
		f.value, f.problem = f.options[(f.chosen()+by+count)%count].Value, ""
	}
}

// word is where the text being completed starts.
func (f *Field) word() int {
	text, start := f.editor.Text(), 0
	if f.several {
		start = strings.LastIndexByte(text, ',') + 1
	}
	return len(text) - len(strings.TrimLeft(text[start:], " "))
}

func (f *Field) suggestions() []string {
	if f.suggest == nil {
		return nil
	}
	typed := f.editor.Text()[f.word():]
	if found := f.suggest(typed); len(found) != 1 || found[0] != typed {
		return found
	}
	return nil
}
