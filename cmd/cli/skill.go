package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"omicos/agent/skills"
	"omicos/internal/human"
)

func newSkill(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "skill COMMAND", Short: "List, read and install guides to scientific work",
		Long: "A skill is a short guide, for you and for agents. To add your own, write NAME/SKILL.md in the\n" +
			"project's .agents/skills, or in the skills folder beside your settings.",
		Example: "  omicos skill list\n  omicos skill read single-cell-qc\n  omicos skill install single-cell-qc",
	}
	command.AddCommand(newSkillList(app), newSkillRead(app), newSkillInstall(app))
	return command
}

func newSkillList(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "list", Short: "List the skills", Long: "List the built-in skills, yours and the project's.",
		Example: "  omicos skill list --json", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return printResult(*asJSON, func(listing skills.Listing) error {
			table := newTable()
			say(table, "SKILL\tFROM\tWHAT IT COVERS")
			for _, skill := range listing.Skills {
				say(table, "%s\t%s\t%s", skill.ID, skill.Origin, human.Headline(skill.Description, 80))
			}
			if listing.Unreadable != "" {
				defer note("left out: %s", listing.Unreadable)
			}
			return table.Flush()
		})(skills.Titles(w.project.Root), nil)
	}
	return command
}

func newSkillRead(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "read SKILL", Aliases: []string{"show"}, Short: "Print a skill", Long: "Print a skill, as Markdown.",
		Example: "  omicos skill read differential-expression", Args: cobra.ExactArgs(1),
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		return printResult(*asJSON, func(skill skills.Skill) error {
			say(os.Stdout, "%s", skill.Body)
			return nil
		})(skills.Get(w.project.Root, arguments[0]))
	}
	return command
}

func newSkillInstall(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "install [SKILL...]", Short: "Copy skills to where you can edit them, or another agent can find them",
		Long: "Copy skills, or all of them, into the project's .agents/skills. A copy takes the place of the\n" +
			"built-in skill, so you can adapt it. A file that you have changed is never replaced.",
		Example: "  omicos skill install single-cell-qc\n  omicos skill install --user\n  omicos skill install --to .claude/skills",
	}
	forUser := command.Flags().Bool("user", false, "install for all your projects")
	to := command.Flags().String("to", "", "install into this `DIR` of skills")
	command.MarkFlagsMutuallyExclusive("user", "to")
	command.RunE = func(_ *cobra.Command, ids []string) error {
		w, err := app.workspace(".")
		if err != nil {
			return err
		}
		folder := cmp.Or(*to, skills.ProjectFolder(w.project.Root))
		if *forUser {
			folder = skills.UserFolder()
		}
		paths, err := skills.Install(w.project.Root, folder, ids)
		for _, path := range paths {
			say(os.Stdout, "%s", path)
		}
		return err
	}
	return command
}
