package cli

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"omicos/internal/op"
	"omicos/internal/rpc"
)

// operation makes a command of an operation. The fields of its input that Use names in capitals
// are the arguments, and the others that have a description are flags.
type operation[In, Out any] struct {
	def          op.Def[In, Out]
	use, example string
	// short is the operation's summary, unless that is only for agents.
	short string
	// prepare may complete the input.
	prepare func(*In)
	print   func(Out) error
	// failure, if set, decides the exit code from the result.
	failure func(Out) error
}

// textValue lets a flag fill a field that takes text or a number.
type textValue struct{ into *any }

func (v textValue) String() string { return "" }
func (v textValue) Type() string   { return "string" }
func (v textValue) Set(text string) error {
	*v.into = text
	return nil
}

func (o operation[In, Out]) command(app *app) *cobra.Command {
	long := cmp.Or(o.short, o.def.Summary)
	short, _, _ := strings.Cut(strings.TrimSuffix(long, "."), ". ")
	named := strings.Fields(strings.ToLower(strings.ReplaceAll(o.use, "...", "")))[1:]
	command := &cobra.Command{Use: o.use, Short: short, Long: long, Example: o.example, Args: cobra.ExactArgs(len(named))}
	if strings.HasSuffix(o.use, "...") {
		command.Args = cobra.MinimumNArgs(len(named))
	}
	var in In
	flags, positional := command.Flags(), make([]any, len(named))
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		name, help := flagName(field.Name), field.Tag.Get("jsonschema")
		into := reflect.ValueOf(&in).Elem().FieldByIndex(field.Index).Addr().Interface()
		if at := slices.Index(named, name); at >= 0 {
			positional[at] = into
			continue
		}
		switch into := into.(type) {
		case *string:
			flags.StringVar(into, name, "", help)
		case *bool:
			flags.BoolVar(into, name, false, help)
		case *int:
			flags.IntVar(into, name, 0, help)
		case *[]string:
			flags.StringArrayVar(into, name, nil, help+" (repeat it)")
		case *any:
			flags.Var(textValue{into}, name, help)
		}
	}
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		for i, into := range positional {
			if list, ok := into.(*[]string); ok {
				*list = arguments[i:]
			} else {
				*into.(*string) = arguments[i]
			}
		}
		if o.prepare != nil {
			o.prepare(&in)
		}
		out, err := o.def.Call(ctx, client, in)
		if err = printResult(*asJSON, o.print)(out, err); err == nil && o.failure != nil {
			err = o.failure(out)
		}
		return err
	})
	return command
}

// flagName turns NextQuestion into next-question.
func flagName(field string) string {
	var name strings.Builder
	for i, letter := range field {
		if i > 0 && unicode.IsUpper(letter) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
}
