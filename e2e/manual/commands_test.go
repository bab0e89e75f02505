package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"omicos/cmd/cli"
	"omicos/e2e/site"
)

// cannotRun gives the reason for each command that is shown but not run. Those of omicos are still parsed.
var cannotRun = map[string]string{
	`^scripts/test\b`: "it is what runs this test",
	`^just bench\b`:   "it takes half an hour, and a quiet machine",
	`^omicos env python install( --use| --archive \S+)?( +#.*)?$`: "the built-in pin is an archive on github.com",
}

func runs(command string) bool {
	for pattern := range cannotRun {
		if regexp.MustCompile(pattern).MatchString(command) {
			return false
		}
	}
	return true
}

// session is commands that are typed one after the other.
type session struct {
	name     string
	commands []string
	// before names the function of stage.sh that is told of each command.
	before string
}

func sessions(t *testing.T) (all []session) {
	for _, page := range pages(t) {
		s := session{name: page.name, before: "before_line"}
		for _, block := range page.blocks("sh") {
			s.commands = append(s.commands, site.Commands(block.text)...)
		}
		all = append(all, s)
	}
	for _, command := range tree(cli.NewRoot()) {
		all = append(all, session{command.CommandPath() + " --help", site.Commands(command.Example), "before_example"})
	}
	return slices.DeleteFunc(all, func(s session) bool { return len(s.commands) == 0 })
}

func tree(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, child := range command.Commands() {
		if !child.Hidden {
			all = append(all, tree(child)...)
		}
	}
	return all
}

func TestEveryCommandThatIsShownRuns(t *testing.T) {
	// The examples ask for more than the rig's nodes have by default.
	t.Setenv("RIG_CPUS", "16")
	t.Setenv("RIG_MEMORY", "131072")
	sample := sample(t)
	for _, s := range sessions(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t, sample)
			r.equip(s.commands)
			for _, command := range s.commands {
				if runs(command) {
					r.stage(s.name, shellquote.Join(s.before, command))
					r.follow(s.name, command)
				} else if line, ours := strings.CutPrefix(command, "omicos "); ours {
					line, _, _ = strings.Cut(line, " #")
					words, err := shellquote.Split(line)
					must(t, err)
					must(t, parse(words))
				}
			}
		})
	}
}

// parse checks a command's name, its flags and the number of its arguments.
func parse(words []string) error {
	command, rest, err := cli.NewRoot().Find(words)
	if err == nil {
		err = command.ParseFlags(rest)
	}
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	return err
}

func TestEachExceptionIsStillShown(t *testing.T) {
	all := sessions(t)
	for pattern := range cannotRun {
		if !slices.ContainsFunc(all, func(s session) bool { return slices.ContainsFunc(s.commands, regexp.MustCompile(pattern).MatchString) }) {
			t.Errorf("no command matches %s", pattern)
		}
	}
}
