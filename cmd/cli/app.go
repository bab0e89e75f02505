package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
)

// app holds the flags that all commands share.
type app struct {
	projectDir string
	settings   config.Layer
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&a.projectDir, "project", "C", "", "use the project in `DIR` instead of the nearest one")
	flags.StringVar(&a.settings.Python, "python", "", "Python interpreter, or its environment's folder (`PATH`)")
	flags.StringVar(&a.settings.Rscript, "rscript", "", "Rscript program, or its environment's folder (`PATH`)")
	flags.StringSliceVar(&a.settings.PassEnv, "pass-env", nil, "also give kernels these environment variables (`A,B`)")
	flags.StringVar(&a.settings.Cloud.Base, "cloud-base", "", "`ORIGIN` of the optional cloud store")
	flags.StringVar(&a.settings.StateDir, "state-dir", "", "keep the project's ledger under `DIR`; remembered for this project")
}

// workspace is a project with its settings.
type workspace struct {
	project project.Project
	config  config.Config
}

// workspace finds the project that holds the folder near.
func (a *app) workspace(near string) (w workspace, err error) {
	if a.projectDir != "" {
		w.project, err = project.At(a.projectDir)
	} else {
		w.project, err = project.Find(near)
	}
	if err != nil {
		return w, err
	}
	if w.config, err = config.Load(w.project.Root, a.settings); err != nil {
		return w, err
	}
	w.project.StateDir = cmp.Or(w.config.StateDir, w.project.RememberedStateDir())
	return w, nil
}

func (w workspace) caller() op.Caller {
	caller := op.Caller{Role: op.Owner, Session: execution.SharedSession, Kernels: w.config.Kernels, Env: os.Environ(), Settings: w.config.Personal}
	if !isTerminal(os.Stdin) {
		caller.Origin = op.FromScript
	}
	return caller
}

// used reports whether a host has ever kept anything here. Commands that only read start none otherwise.
func (w workspace) used() bool {
	_, err := os.Stat(w.project.Private())
	return err == nil
}

func (w workspace) connect() (*rpc.Client, error) { return host.Connect(w.project, w.caller()) }

// withHost lends a connection to the project's host, which it starts if need be.
func (w workspace) withHost(use func(*rpc.Client) error) error {
	client, err := w.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	if other := host.OtherBuild(client); other != "" {
		note("%s", other)
	}
	return use(client)
}

func addJSONFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON")
}

func printJSON(value any) error {
	data, err := jsonx.Marshal(value, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	text := string(data)
	if isTerminal(os.Stdout) {
		text = human.Text(text)
	}
	_, err = fmt.Println(text)
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// say prints a line that may hold text from files or kernels.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, human.Text(fmt.Sprintf(format, args...)))
}

func note(format string, args ...any) { say(os.Stderr, "omicos: "+format, args...) }

// confirm asks the owner a question that needs a terminal.
func confirm(question string) (bool, error) {
	if !isTerminal(os.Stdin) {
		return false, usageErrorf("this needs a terminal to confirm, or --yes")
	}
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	var answer string
	_, _ = fmt.Scanln(&answer)
	return strings.HasPrefix(strings.ToLower(answer), "y"), nil
}
