package cli

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"omicos/kernel"
	"omicos/notebook/params"
	"omicos/notebook/run"
)

// runFlags are the flags of omicos run: its own, papermill's and those of jupyter execute.
type runFlags struct {
	run.Options
	typed, raw, files, yaml, base64 []string
	injectPaths, helpNotebook       bool
	checkpointDir                   string
	outputName, engine              string
	cellTimeout, startTimeout       seconds
	cleanEnv, keep                  bool

	progressBar, noProgressBar, logOutput bool
	logLevel, stdoutFile, stderrFile      string

	sheet, summary string
	parallel       int
	onlyFailures   bool

	cluster clusterFlags
}

// otherSpellings are the names that papermill and jupyter execute have for our flags.
var otherSpellings = map[string]string{
	"execution-timeout": "timeout", "startup-timeout": "start-timeout", "kernel-name": "kernel",
	"NbClientApp.skip-cells-with-tag": "skip-tag", "mem": "memory", "cpus-per-task": "cpus",
}

func (f *runFlags) addTo(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ReplaceAll(name, "_", "-")
		return pflag.NormalizedName(cmp.Or(otherSpellings[name], name))
	})
	flags.StringArrayVarP(&f.typed, "parameters", "p", nil, "set a parameter (`NAME VALUE`); it stays text where the notebook's default is text")
	flags.StringArrayVarP(&f.raw, "parameters-raw", "r", nil, "set a parameter to text (`NAME VALUE`)")
	flags.StringArrayVarP(&f.files, "parameters-file", "f", nil, "read parameters from a YAML or JSON `FILE`")
	flags.StringArrayVarP(&f.yaml, "parameters-yaml", "y", nil, "read parameters from YAML `TEXT`")
	flags.StringArrayVarP(&f.base64, "parameters-base64", "b", nil, "read parameters from YAML in base64 `TEXT`")
	flags.BoolVar(&f.InjectInput, "inject-input-path", false, "add the parameter PAPERMILL_INPUT_PATH")
	flags.BoolVar(&f.InjectOutput, "inject-output-path", false, "add the parameter PAPERMILL_OUTPUT_PATH")
	flags.BoolVar(&f.injectPaths, "inject-paths", false, "add both")
	flags.BoolVar(&f.helpNotebook, "help-notebook", false, "list the notebook's parameters, and run nothing")

	flags.BoolVar(&f.InPlace, "inplace", false, "replace the input; several notebooks may be given")
	flags.StringVar(&f.outputName, "output", "", "write `NAME` beside each input; {notebook_name} stands for the input's")
	flags.StringVar(&f.Dir, "cwd", "", "run in `DIR`")
	flags.StringVarP(&f.Kernelspec, "kernel", "k", "", "use the Jupyter kernelspec with this `NAME`")
	flags.StringVarP(&f.Language, "language", "l", "", "take the notebook to be in this `LANGUAGE`")
	flags.StringVar(&f.engine, "engine", "", "jupyter runs Python and R through ipykernel and IRkernel (`NAME`)")
	flags.BoolVar(&f.cleanEnv, "clean-env", false, "give the kernel only the variables that a host kernel gets")
	flags.Var(&f.cellTimeout, "timeout", "fail a cell after this many `SECONDS`, or a span such as 2h")
	flags.Var(&f.startTimeout, "start-timeout", "wait this many `SECONDS` for the kernel to start (default 120)")
	flags.BoolVar(&f.AllowErrors, "allow-errors", false, "go on after a cell fails, and exit 0")
	flags.StringVar(&f.SkipTag, "skip-tag", run.SkipTag, "leave out cells with this `TAG`")
	addSwitch(flags, &f.PrepareOnly, "prepare-only", "prepare-execute", "put the parameters in and save, without running")
	addSwitch(flags, &f.HideSource, "report-mode", "no-report-mode", "mark the code as hidden")
	addSwitch(flags, &f.SaveAtEnd, "no-request-save-on-cell-execute", "request-save-on-cell-execute", "save only at the end")
	flags.Int("autosave-cell-every", 30, "")
	_ = flags.MarkHidden("autosave-cell-every") // saves are paced by what they cost

	flags.BoolVar(&f.Checkpoint, "checkpoint", false, "save the variables after costly cells, and after any tagged checkpoint")
	flags.BoolVar(&f.Resume, "resume", false, "go on from the last checkpoint that still holds; implies --checkpoint")
	flags.BoolVar(&f.keep, "keep", false, "if a cell fails, leave its kernel alive in the project for omicos tui")
	flags.StringVar(&f.checkpointDir, "checkpoint-dir", "", "keep checkpoints under `DIR`, such as scratch space")

	flags.StringVar(&f.sheet, "each", "", "run once for each row of a sample sheet (`CSV`)")
	flags.IntVarP(&f.parallel, "jobs", "j", 1, "with --each, run `N` at a time; with --slurm the default is all")
	flags.BoolVar(&f.onlyFailures, "rerun-failed", false, "with --each, leave out rows that have succeeded with the same code and parameters")
	flags.StringVar(&f.summary, "summary", "", "with --each, also write the table of results to this CSV `FILE`")

	flags.BoolVar(&f.noProgressBar, "no-progress-bar", false, "show no progress")
	flags.BoolVar(&f.progressBar, "progress-bar", false, "show progress even with --log-output")
	addSwitch(flags, &f.logOutput, "log-output", "no-log-output", "copy the cells' text to standard error")
	flags.StringVar(&f.stdoutFile, "stdout-file", "", "also write the cells' standard output to `FILE`")
	flags.StringVar(&f.stderrFile, "stderr-file", "", "also write the cells' standard error to `FILE`")
	flags.StringVar(&f.logLevel, "log-level", "INFO", "WARNING leaves out the log, and ERROR the warnings too (`LEVEL`)")
}

// addSwitch adds a flag and its hidden opposite, of which the last one given wins.
func addSwitch(flags *pflag.FlagSet, value *bool, on, off, usage string) {
	flags.BoolVar(value, on, false, usage)
	flags.BoolFunc(off, "", func(string) error {
		*value = false
		return nil
	})
	_ = flags.MarkHidden(off)
}

// seconds is a span given as a number of seconds, or with units. Zero and below mean no limit.
type seconds time.Duration

func (s *seconds) String() string { return "" }
func (s *seconds) Type() string   { return "seconds" }

func (s *seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	span, err := time.ParseDuration(text)
	if *s = seconds(max(span, 0)); err != nil {
		return errors.New("give seconds, or a span such as 90m")
	}
	return nil
}

// joinPairs makes one argument of each NAME VALUE, since pflag knows no flags that take two.
func joinPairs(arguments []string) (joined []string, err error) {
	for i := 0; i < len(arguments); i++ {
		flag := arguments[i]
		if flag == "--" {
			return append(joined, arguments[i:]...), nil
		}
		joined = append(joined, flag)
		if slices.Contains([]string{"-p", "-r", "--parameters", "--parameters_raw", "--parameters-raw"}, flag) {
			if i+2 >= len(arguments) {
				return nil, usageErrorf("%s takes a name and a value, as in %s sample 007", flag, flag)
			}
			joined = append(joined, arguments[i+1]+"\x00"+arguments[i+2])
			i += 2
		}
	}
	return joined, nil
}

// parameters merges them in papermill's order, whatever their order on the line.
func (f *runFlags) parameters() (all params.Map, err error) {
	for _, source := range []struct {
		flag  string
		given []string
		read  func(string) ([]byte, error)
	}{
		{"-b", f.base64, base64.StdEncoding.DecodeString},
		{"-f", f.files, os.ReadFile},
		{"-y", f.yaml, func(text string) ([]byte, error) { return []byte(text), nil }},
	} {
		for _, given := range source.given {
			var more params.Map
			data, err := source.read(given)
			if err == nil && len(data) == 0 && source.flag == "-f" && !f.Papermill {
				err = errors.New("it is empty, as after a failed export; write {} in it to run with the defaults")
			} else if err == nil {
				more, err = params.ParseYAML(data)
			}
			if err != nil {
				return nil, fmt.Errorf("cannot read the parameters of %s %.60q: %w", source.flag, given, err)
			}
			all = all.Merge(more)
		}
	}
	for i, pair := range slices.Concat(f.typed, f.raw) {
		name, text, paired := strings.Cut(pair, "\x00")
		if !paired || strings.Contains(name, "=") {
			return nil, usageErrorf("a parameter's name and value are two arguments, as in -p sample 007")
		}
		if all = all.With(name, text); i < len(f.typed) {
			all = all.With(name, params.Word(text))
		}
	}
	return all, nil
}

var logLevels = []string{"NOTSET", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"}

func (f *runFlags) options(app *app, input, output string) (run.Options, error) {
	options := f.Options
	switch {
	case !slices.Contains(logLevels, f.logLevel):
		return options, usageErrorf("--log-level must be one of %s", strings.Join(logLevels, ", "))
	case !slices.Contains([]string{"", "nbclient", "jupyter"}, f.engine):
		return options, fmt.Errorf("there is no engine %q; omicos has its own, and jupyter", f.engine)
	case f.sheet == "" && (f.onlyFailures || f.summary != ""):
		return options, usageErrorf("--rerun-failed and --summary go with --each")
	case f.keep && (output == run.Stream || f.sheet != ""):
		return options, usageErrorf("--keep needs one run and an output file")
	case f.sheet != "" && (output == run.Stream || f.parallel < 1 || f.stdoutFile+f.stderrFile != "" || f.logOutput):
		return options, usageErrorf("--each needs an output path and -j of 1 or more, and cannot copy the cells' text to one place")
	}
	near := filepath.Dir(input)
	if info, err := os.Stat(input); err != nil || !info.Mode().IsRegular() {
		near = "."
	}
	app.settings.CheckpointDir = f.checkpointDir
	w, err := app.workspace(near)
	if err != nil {
		return options, err
	}
	if f.startTimeout > 0 {
		w.config.Kernels.StartTimeout = time.Duration(f.startTimeout).Seconds()
	}
	options.Input, options.Output, options.Project = input, output, w.project
	options.InjectInput, options.InjectOutput = f.InjectInput || f.injectPaths, f.InjectOutput || f.injectPaths
	options.Launcher = kernel.Launcher{Settings: w.config.Kernels, Env: os.Environ(), Inherit: !f.cleanEnv}
	options.Jupyter, options.CellTimeout = f.engine == "jupyter", time.Duration(f.cellTimeout)
	if f.keep {
		options.Keep = w.keep
	}
	options.Parameters, err = f.parameters()
	return options, err
}
