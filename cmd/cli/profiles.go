package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"omicos/execution"
	"omicos/internal/config"
	"omicos/internal/reach"
)

// withProfile adds --profile to a command that starts kernels.
func withProfile(app *app, command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&app.settings.Profile, "profile", "", "start kernels in the profile of this `NAME`; omicos profiles lists them")
	return command
}

func newProfiles(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "profiles", Short: "List the places where kernels can start",
		Long: "List the profiles in your settings. Each starts kernels somewhere else: in a Slurm job, over ssh,\n" +
			"in a conda environment, after module load, or behind a command such as a container's.\n" +
			"Choose one with --profile, or with ctrl+k in the workbench. In ~/.config/omicos/config.toml:\n\n" +
			"    [profiles.big]\n" +
			"    slurm = { cpus = 8, memory = \"64G\", time = \"4h\" }\n" +
			"    conda = \"scanpy\"\n\n" +
			"    [profiles.gpu]\n" +
			"    ssh = \"gpu1\"\n" +
			"    modules = [\"apptainer\"]\n" +
			"    prefix = \"apptainer exec --nv ~/images/rapids.sif\"",
		Example: "  omicos profiles\n  omicos exec --profile big 'import os; os.uname().nodename'\n  omicos profiles --login gpu", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	login := command.Flags().String("login", "", "answer ssh's questions now, for the kernels of the profile of this `NAME`")
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		if *login != "" {
			return logIn(w.config.Kernels, *login)
		}
		return printResult(*asJSON, printProfiles)(execution.Profiles(w.config.Kernels), nil)
	}
	return command
}

func printProfiles(profiles []execution.Profile) error {
	table := newTable()
	if len(profiles) == 0 {
		say(table, "There are no profiles in %s; omicos profiles --help shows how to add one.", config.UserFile())
	} else {
		say(table, "PROFILE\tSTARTS KERNELS WITH")
	}
	for _, profile := range profiles {
		say(table, "%s\t%s", profile.Name, profile.Summary)
	}
	return table.Flush()
}

func logIn(settings config.Kernels, name string) error {
	profile, err := settings.FindProfile(name)
	if err != nil {
		return err
	} else if profile.SSH == "" {
		return fmt.Errorf("the profile %s does not use ssh, so it needs no login", name)
	}
	ssh, err := reach.NewSSH(settings.SSH, profile.SSH)
	if err == nil {
		err = ssh.LogIn()
	}
	if err != nil {
		return fmt.Errorf("cannot log in to %s: %w", profile.SSH, err)
	}
	say(os.Stdout, "Logged in to %s. Kernels of the profile %s share this connection.", profile.SSH, name)
	return nil
}
