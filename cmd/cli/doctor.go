package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omicos/host/doctor"
	"omicos/internal/config"
)

func newDoctor(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check this machine, and say how to fix what is wrong",
		Long: "Check the interpreters and their packages, the file system, whether logging out ends your\n" +
			"processes, the way to the host, thread caps, profiles, and the terminal and tmux.\nExit 1 if something keeps omicos from working.",
		Example: "  omicos doctor\n  omicos doctor --python ~/envs/scanpy", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	trust := command.Flags().Bool("trust-project", false, "also try the interpreters and the setup line in the project's omicos.toml")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		trusted := w.config
		if !*trust {
			if trusted, err = config.Load("", app.settings); err != nil {
				return err
			}
		}
		findings := doctor.Examine(doctor.Options{Project: w.project, Config: w.config, Trusted: trusted.Kernels})
		if *asJSON {
			err = printJSON(findings)
		} else {
			printFindings(findings)
		}
		if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Blocking }) {
			return exitError{code: exitFailure}
		}
		return err
	}
	return command
}

func printFindings(findings []doctor.Finding) {
	for _, finding := range findings {
		mark := "✓"
		if finding.Blocking {
			mark = "✗"
		} else if finding.Problem != "" {
			mark = "!"
		}
		say(os.Stdout, "%s %-19s %s", mark, finding.Name, finding.Value)
		if finding.Problem != "" {
			say(os.Stdout, "    %s", strings.ReplaceAll(finding.Problem, "\n", "\n    "))
		}
		if finding.Fix != "" {
			say(os.Stdout, "    Fix: %s", finding.Fix)
		}
	}
}
