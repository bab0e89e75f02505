package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"omicos/environment"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/rpc"
	"omicos/kernel"
	"omicos/kernel/selection"
)

// envSession is one command's connection.
type envSession struct {
	context.Context
	*rpc.Client
	root   string
	asJSON bool
}

func envCommand(app *app, command *cobra.Command, run func(envSession, []string) error) *cobra.Command {
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return w.withHost(func(client *rpc.Client) error {
			return run(envSession{context.Background(), client, w.project.Root, *asJSON}, arguments)
		})
	}
	return command
}

func newEnv(app *app) *cobra.Command {
	command := envCommand(app, &cobra.Command{
		Use: "env", Short: "List, create and select Python and R environments",
		Long:    "List the interpreters of the next kernels, the managed environments, and those found on this\nmachine. It runs none of them.",
		Example: "  omicos env\n  omicos env create --use scanpy omicverse\n  omicos env use my-conda-env", Args: cobra.NoArgs,
	}, envSession.list)
	python := envCommand(app, &cobra.Command{
		Use: "python", Short: "Show the base Python that omicos can install",
		Long:    "Show the built-in pin of a base Python for this machine. It downloads nothing.",
		Example: "  omicos env python\n  omicos env python install --use", Args: cobra.NoArgs,
	}, func(s envSession, _ []string) error {
		return printResult(s.asJSON, func(pin environment.Descriptor) error { return printFacts(os.Stdout, pin.Facts()) })(environment.Builtin(), nil)
	})
	python.AddCommand(append([]*cobra.Command{newEnvPythonInstall(app)}, selectCommands(app, selection.Base, "omicos env python", "your base Python, for all projects")...)...)
	command.AddCommand(newEnvCreate(app, false), newEnvCreate(app, true), newEnvRebuild(app))
	command.AddCommand(selectCommands(app, selection.Python, "omicos env", "this project's environment")...)
	command.AddCommand(
		python,
		operation[environment.ID, environment.Detail]{
			def: environment.OpGet, use: "show NAME", short: "Show an install with its packages and log.", example: "  omicos env show scanpy", print: printInstall,
		}.command(app),
		envCommand(app, &cobra.Command{
			Use: "diff RECEIPT RECEIPT", Short: "Compare the environments of two receipts",
			Long:    "Compare the interpreters and packages of two executions, as omicos history lists them, or of\nmanaged environments.",
			Example: "  omicos env diff 3f9a1c2e b07d55aa", Args: cobra.ExactArgs(2),
		}, func(s envSession, ids []string) error {
			return printResult(s.asJSON, func(changes []kernel.Change) error { return printChanges(ids, changes) })(environment.Diff(s, s, ids[0], ids[1]))
		}),
		newEnvHistory(app),
	)
	for _, def := range []op.Def[environment.ID, environment.Receipt]{environment.OpCancel, environment.OpClean, environment.OpRemove} {
		verb := strings.TrimPrefix(def.Name, "environment.")
		command.AddCommand(operation[environment.ID, environment.Receipt]{
			def: def, use: verb + " NAME", example: "  omicos env " + verb + " 5c1e07ab93d2", print: printInstallState,
		}.command(app))
	}
	return command
}

func selectCommands(app *app, scope selection.Scope, parent, what string) []*cobra.Command {
	var language string
	run := func(s envSession, arguments []string) error {
		target, chosen := append(arguments, "")[0], scope
		if strings.Contains(target, "/") {
			target, _ = filepath.Abs(target)
		}
		if language != "" {
			chosen = selection.Scope(strings.ToLower(language))
		}
		made, err := s.choose(chosen, target)
		return printResult(s.asJSON, func(selection.Selection) error { return nil })(made, err)
	}
	commands := []*cobra.Command{
		envCommand(app, &cobra.Command{
			Use: "use NAME", Short: "Select " + what,
			Long:    "Select " + what + ", by a name, ID or path that omicos env lists.\nRunning kernels keep theirs until they restart.",
			Example: "  " + parent + " use 5c1e07ab93d2", Args: cobra.ExactArgs(1),
		}, run),
		envCommand(app, &cobra.Command{
			Use: "rollback", Short: "Stop selecting " + what,
			Long:    "Stop selecting " + what + ", so that settings and PATH decide again.\nNothing is deleted.",
			Example: "  " + parent + " rollback", Args: cobra.NoArgs,
		}, run),
	}
	for _, command := range commands {
		if scope != selection.Base {
			command.Flags().StringVarP(&language, "language", "l", "", "python (the default) or r")
		}
	}
	return commands
}

// choose selects, and says what kernels will get.
func (s envSession) choose(scope selection.Scope, target string) (made selection.Selection, err error) {
	now, err := environment.OpGlance.Call(s, s, environment.StateInput{})
	if err == nil {
		made, err = environment.OpSelect.Call(s, s, environment.SelectInput{
			OperationID: uuid.NewString(), Scope: scope, Revision: now.Of(scope).Selection.Revision, Target: target,
		})
	}
	if err == nil {
		now, err = environment.OpGlance.Call(s, s, environment.StateInput{})
	}
	if err != nil || s.asJSON {
		return made, err
	}
	if scope == selection.R {
		return made, printFacts(os.Stdout, standingFacts("R", now.R))
	}
	if scope == selection.Python && made.Interpreter != "" && now.Python.Origin == "--python" { // which was for this command alone
		now.Python.Next, now.Python.Origin = made.Interpreter, fmt.Sprintf("the selection %q", made.Title)
	}
	return made, printFacts(os.Stdout, standingFacts("Python", now.Python))
}

func standingFacts(language string, now environment.Standing) (facts [][2]string) {
	facts = append(facts, [2]string{language, cmp.Or(now.Problem, now.Next+", from "+now.Origin)})
	for _, running := range now.Outdated() {
		facts = append(facts, [2]string{" ", "a kernel runs " + running + " until it restarts"})
	}
	return facts
}

func (s envSession) list([]string) (err error) {
	var all struct {
		environment.Overview
		Found []kernel.Installation `json:"found"`
	}
	all.Overview, err = environment.ToolState.Call(s, s, environment.StateInput{})
	for err == nil && all.Next != "" {
		var more environment.Overview
		more, err = environment.OpGlance.Call(s, s, environment.StateInput{Before: all.Next})
		all.Environments, all.Next = append(all.Environments, more.Environments...), more.Next
	}
	if err == nil {
		all.Found, err = environment.OpFind.Call(s, s, op.None{})
	}
	if err != nil || s.asJSON {
		return printResult[any](true, nil)(all, err)
	}
	if err := printFacts(os.Stdout, append(standingFacts("Python", all.Python), standingFacts("R", all.R)...)); err != nil {
		return err
	}
	table := newTable()
	say(table, "\nNAME\tKIND\tVERSION\tWHERE")
	for _, r := range append(all.Environments, all.Runtimes...) {
		kind, state := "managed", string(r.State)
		if r.Spec != nil {
			kind = "base"
		}
		if all.Selects(r) {
			state += ", selected"
		}
		if r.State != environment.Removed {
			say(table, "%s\t%s\tPython %s\t%s (%s)", human.Headline(r.Title, 40), kind, r.PythonVersion, r.ID, state)
		}
	}
	for _, found := range all.Found {
		say(table, "%s\t%s\t%s %s\t%s", found.Name, found.Kind, found.Language.Title(), found.Version, found.Interpreter)
	}
	return table.Flush()
}

func newEnvHistory(app *app) *cobra.Command {
	in := environment.StateInput{History: true}
	command := envCommand(app, &cobra.Command{
		Use: "history", Short: "List earlier selections", Long: "List the selections of this project and of your base Python, newest first.",
		Example: "  omicos env history", Args: cobra.NoArgs,
	}, func(s envSession, _ []string) error {
		return printResult(s.asJSON, func(page environment.Overview) error {
			table := newTable()
			say(table, "WHEN\tOF\tSELECTED\tWHERE")
			for _, made := range page.History {
				say(table, "%s\t%s\t%s\t%s", made.At.Local().Format(time.DateTime), made.Scope, human.Headline(cmp.Or(made.Title, "(none)"), 40), cmp.Or(made.EnvironmentID, made.RuntimeID, made.Interpreter))
			}
			if page.Next != "" {
				say(table, "\nMore with --before %s", page.Next)
			}
			return table.Flush()
		})(environment.OpGlance.Call(s, s, in))
	})
	command.Flags().StringVar(&in.Before, "before", "", "go on from the `CURSOR` that the page before gave")
	return command
}

func printFacts(to *os.File, facts [][2]string) error {
	width := 0
	for _, fact := range facts {
		width = max(width, len(fact[0]))
	}
	for _, fact := range facts {
		if fact[1] != "" {
			say(to, "%-*s  %s", width, fact[0], human.Visible(fact[1]))
		}
	}
	return nil
}

func printInstallState(r environment.Receipt) error {
	say(os.Stdout, "%s (%s) %s.", r.Title, r.ID, installVerb(r.State))
	return nil
}

func installVerb(state environment.State) string {
	if state == environment.Failed {
		return "has failed"
	}
	return "is " + string(state)
}

func printInstall(d environment.Detail) error {
	_ = printInstallState(d.Receipt)
	_ = printFacts(os.Stdout, d.Facts())
	table := newTable()
	say(table, "")
	for _, name := range slices.Sorted(maps.Keys(d.Installed)) {
		say(table, "%s\t%s", name, d.Installed[name])
	}
	if d.State != environment.Ready {
		say(table, "%s", strings.TrimSpace(d.Log+"\n"+d.Error))
	}
	return table.Flush()
}

func printChanges(ids []string, changes []kernel.Change) error {
	if len(changes) == 0 {
		_, err := fmt.Println("The environments are the same.")
		return err
	}
	table := newTable()
	say(table, "NAME\t%.12s\t%.12s", ids[0], ids[1])
	for _, change := range changes {
		say(table, "%s\t%s\t%s", change.Name, cmp.Or(change.Before, "-"), cmp.Or(change.After, "-"))
	}
	return table.Flush()
}
