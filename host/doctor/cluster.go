package doctor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"omicos/execution"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/reach"
	"omicos/kernel"
	"omicos/pipeline/slurm"
)

// holder finds the project's host. It connects only to one on another node, and only as any command would.
func (o Options) holder() Finding {
	err := host.Holder(o.Project)
	held, _ := errors.AsType[*host.HeldError](err)
	switch {
	case held != nil && held.Holder.Local() && !held.Moved:
		return fine("host", fmt.Sprintf("running on this node, PID %d", held.Holder.PID))
	case held != nil && !held.Holder.Local():
		client, failure := host.Attach(o.Project, op.Caller{Role: op.Owner, Kernels: o.Trusted, Env: os.Environ()})
		if err = failure; err == nil {
			defer client.Close()
			return fine("host", fmt.Sprintf("running on %s, PID %d, and reached from here", client.Node, held.Holder.PID))
		}
	}
	if err == nil || errors.Is(err, host.ErrNotRunning) {
		return fine("host", "not running; the first command that needs it starts it")
	}
	problem, fix, _ := strings.Cut(err.Error(), "; ")
	return fine("host", "out of reach").but(problem, fix).blocking()
}

func threads() Finding {
	threads, why := kernel.Threads(os.Getenv("PATH"))
	switch own := os.Getenv("OMP_NUM_THREADS"); {
	case own != "":
		return fine("threads", own+", as you set in OMP_NUM_THREADS")
	case threads > 0:
		return fine("threads", fmt.Sprintf("%d for each numerical library (%s); OMP_NUM_THREADS changes that", threads, why))
	}
	return fine("threads", "left to the numerical libraries")
}

// profiles checks what it can without submitting a job or connecting to a machine.
func profiles(settings config.Kernels) (findings []Finding) {
	for _, listed := range execution.Profiles(settings) {
		finding := fine("profile "+listed.Name, listed.Summary)
		if err := checkProfile(settings, settings.Profiles[listed.Name]); err != nil {
			finding = finding.but(err.Error(), "change the profile in "+config.UserFile())
		}
		findings = append(findings, finding)
	}
	return findings
}

func checkProfile(settings config.Kernels, profile config.Profile) error {
	if profile.Slurm != nil {
		if err := slurm.Resources(profile.Slurm.Resources).Or(profile.Slurm.Defaults.Resources).Check(); err != nil {
			return err
		}
		if _, err := exec.LookPath("srun"); err != nil && profile.SSH == "" {
			return errors.New("srun is not on PATH; off the cluster, add ssh = \"LOGIN-NODE\"")
		}
	}
	if profile.SSH != "" {
		_, err := reach.NewSSH(settings.SSH, profile.SSH)
		return err
	}
	return nil
}
