package pipelines

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"omicos/internal/human"
	"omicos/notebook/params"
	"omicos/ui/form"
	"omicos/ui/pane"
)

// parameter is one field of the form. A table, or a list that is not flat, has none and keeps its value.
type parameter struct {
	params.Entry
	field *form.Field
	shown string
}

func newParameter(env *pane.Env, entry params.Entry) parameter {
	p, label := parameter{Entry: entry}, human.Headline(entry.Name, 24)
	simple := func(value params.Value) bool {
		switch value := value.(type) {
		case string:
			return !strings.Contains(value, "\n")
		case *big.Int, float64:
			return true
		}
		return false
	}
	if on, is := entry.Value.(bool); is {
		p.field = form.Toggle(label, on)
	} else if simple(entry.Value) {
		p.field = form.Text(label, params.Text(entry.Value))
	} else if list, is := entry.Value.([]params.Value); is && !slices.ContainsFunc(list, func(item params.Value) bool { return !simple(item) }) {
		var items []string
		for _, item := range list {
			items = append(items, params.Text(item))
		}
		p.field = form.Text(label, strings.Join(items, ", ")).Several().Help(env.T("A list, with commas between."))
	}
	if p.field != nil {
		p.shown = p.field.Value()
	}
	return p
}

// read gives what was typed the type that the parameter has.
func (p parameter) read() (params.Value, bool) {
	if p.field == nil || p.field.Value() == p.shown {
		return p.Value, true
	}
	switch old := p.Value.(type) {
	case bool:
		return p.field.On(), true
	case []params.Value:
		list := []params.Value{}
		for _, text := range p.field.Values() {
			item, ok := typedLike(append(slices.Clip(old), "")[0], text)
			if list = append(list, item); !ok {
				return nil, false
			}
		}
		return list, true
	}
	return typedLike(p.Value, p.field.Value())
}

func typedLike(model params.Value, text string) (params.Value, bool) {
	if _, isText := model.(string); isText {
		return text, true
	}
	if whole, ok := new(big.Int).SetString(text, 10); ok {
		return whole, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}
