package profile

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"omicos/internal/config"
	"omicos/internal/reach"
	"omicos/kernel"
	"omicos/kernel/supervisor"
	"omicos/pipeline/slurm"
)

//go:embed modules.sh
var loadModules string

// step is a command that starts the next hop.
type step struct {
	command *exec.Cmd
	// program is omicos's path on the other side.
	program string
	// machine is set for ssh, and allocation for srun.
	machine    string
	allocation *config.Allocation
}

// nextStep takes the outermost step off an order. It returns nil if the kernel belongs here.
func nextStep(order *kernel.Order) (*step, error) {
	p := &order.Profile
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	next := &step{program: cmp.Or(p.Omicos, self)}
	hop := []string{kernel.InHome(next.program), supervisor.Command, far}
	switch order.OwnsJob = false; {
	case p.SSH != "":
		ssh, err := reach.NewSSH(order.Settings.SSH, p.SSH)
		if err != nil {
			return nil, err
		}
		next.command, next.machine, p.SSH = ssh.Command(next.program, supervisor.Command, far), p.SSH, ""
	case p.Slurm != nil:
		next.allocation, p.Slurm, order.OwnsJob = p.Slurm, nil, true
		next.command, err = next.cluster().Srun("omicos-"+order.Wish.Profile, slurm.Resources(next.allocation.Resources), next.allocation.Options, hop...)
		if err != nil {
			return nil, fmt.Errorf("in the profile %q, %w", order.Wish.Profile, err)
		}
		for _, flag := range next.command.Args { // unlike sbatch, srun does not tell a job its memory
			if size, found := strings.CutPrefix(flag, "--mem="); found {
				next.command.Env = append(next.command.Env, "SLURM_MEM_PER_NODE="+strings.TrimSuffix(size, "M"))
			}
		}
	case p.Prefix != "" || len(p.Modules) > 0:
		words, _ := shellquote.Split(p.Prefix) // checked when it was read
		for i, word := range words {
			words[i] = strings.NewReplacer("{dir}", order.Wish.Dir, "{omicos}", self).Replace(kernel.InHome(word))
		}
		if len(p.Modules) > 0 {
			words = slices.Concat([]string{"bash", "-c", loadModules, "modules"}, p.Modules, []string{"--"}, words)
		}
		words, p.Prefix, p.Modules = append(words, hop...), "", nil
		next.command = exec.Command(words[0], words[1:]...)
		// Containers mount the folder that they are started in.
		if _, err := os.Stat(order.Wish.Dir); err == nil {
			next.command.Dir = order.Wish.Dir
		}
		order.NoteEnvironment()
	default:
		return nil, nil
	}
	return next, nil
}

func (s *step) cluster() slurm.Cluster {
	return slurm.Cluster{Env: os.Environ(), Settings: s.allocation.Defaults}
}

// explainStart adds the next step to what a command said instead of starting omicos.
func (s *step) explainStart(order kernel.Order, said error) error {
	name, text := order.Wish.Profile, said.Error()
	switch missing := strings.Contains(text, "No such file") || strings.Contains(text, "not found"); {
	case s.machine != "" && reach.WantsPerson(said):
		return fmt.Errorf("ssh to %s needs you to log in (%w); run omicos profiles --login %s in a terminal", s.machine, said, name)
	case missing && strings.Contains(text, strings.TrimPrefix(s.program, "~")):
		return fmt.Errorf("the profile %s finds no %s where it leads; put a copy there, and set omicos in the profile to its path", name, s.program)
	case s.allocation != nil && missing && strings.HasPrefix(text, "/usr/bin/env"):
		return slurm.ErrMissing
	case s.allocation != nil && strings.Contains(text, "Unable to allocate"):
		return slurm.Refusal(strings.ReplaceAll(text, " / ", "\n"))
	}
	return fmt.Errorf("the profile %s cannot start: %w", name, said)
}

// explainLoss is for a command that ended while the kernel lived.
func (s *step) explainLoss(said string) error {
	if said != "" {
		said = " (" + said + ")"
	}
	if s.machine != "" {
		return fmt.Errorf("the ssh connection to %s was lost%s", s.machine, said)
	}
	return fmt.Errorf("the command of its profile stopped%s", said)
}

// Describe sums a profile up in a line.
func Describe(p config.Profile) string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	add("ssh ", p.SSH)
	if p.Slurm != nil {
		add("Slurm: ", cmp.Or(slurm.Resources(p.Slurm.Resources).Or(p.Slurm.Defaults.Resources).String(), "the cluster's defaults"))
	}
	add("module load ", strings.Join(p.Modules, " "))
	add("", p.Prefix)
	add("", p.Setup)
	add("conda ", p.Conda)
	add("", p.Python)
	add("", p.Rscript)
	return strings.Join(parts, " → ")
}
