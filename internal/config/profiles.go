package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// LocalProfile names the absence of a profile.
const LocalProfile = "local"

// Profile is a place for kernels. Its parts apply in this order, each inside the one before.
type Profile struct {
	SSH     string      `toml:"ssh" json:"ssh,omitempty"`
	Slurm   *Allocation `toml:"slurm" json:"slurm,omitempty"`
	Modules []string    `toml:"modules" json:"modules,omitempty"`
	// Prefix is a command that runs its further arguments, split as a shell would.
	Prefix string `toml:"prefix" json:"prefix,omitempty"`

	// The rest is read on the far side, where ~ may be another folder.
	Setup   string `toml:"setup" json:"setup,omitempty"`
	Conda   string `toml:"conda" json:"conda,omitempty"`
	Python  string `toml:"python" json:"python,omitempty"`
	Rscript string `toml:"rscript" json:"rscript,omitempty"`
	Dir     string `toml:"dir" json:"dir,omitempty"`
	// Omicos is this program's path there, if it differs.
	Omicos string `toml:"omicos" json:"omicos,omitempty"`
}

// Allocation is the Slurm job of a profile's kernel.
type Allocation struct {
	Resources
	// Options are more arguments for srun.
	Options []string `toml:"options" json:"options,omitempty"`
	// WarnMinutes is how long before the job's end to warn.
	WarnMinutes float64 `toml:"warn_minutes" json:"warnMinutes,omitzero"`
	// Defaults is the user's [slurm] table.
	Defaults Slurm `toml:"-" json:"defaults,omitzero"`
}

// SSH is the [ssh] table.
type SSH struct {
	// Command stands in for ssh, with any options.
	Command string `toml:"command" json:"command,omitempty"`
	// TrustedNodes may be connected to whenever a project's lease names them.
	TrustedNodes []string `toml:"trusted_nodes" json:"trustedNodes,omitempty"`
}

// FindProfile returns the profile of that name.
func (k Kernels) FindProfile(name string) (Profile, error) {
	profile, found := k.Profiles[name]
	switch {
	case found || name == LocalProfile:
		return profile, nil
	case len(k.Profiles) == 0:
		return profile, fmt.Errorf("there is no profile %q; add [profiles.NAME] to %s, as omicos profiles --help shows", name, UserFile())
	}
	return profile, fmt.Errorf("there is no profile %q; use one of %s, or %s", name, strings.Join(slices.Sorted(maps.Keys(k.Profiles)), ", "), LocalProfile)
}

func (k *Kernels) setPlaces(user Layer) error {
	if _, err := shellquote.Split(user.SSH.Command); err != nil {
		return fmt.Errorf("ssh.command cannot be split into words: %w", err)
	}
	for name, profile := range user.Profiles {
		if err := profile.check(name); err != nil {
			return fmt.Errorf("in the profile %q, %w", name, err)
		}
		if profile.Slurm != nil {
			profile.Slurm.Defaults = user.Slurm
		}
	}
	k.Profiles, k.SSH = user.Profiles, user.SSH
	return nil
}

func (p Profile) check(name string) error {
	if name == "" || name == LocalProfile {
		return errors.New("the name is taken: it means no profile")
	}
	if _, err := shellquote.Split(p.Prefix); err != nil {
		return fmt.Errorf("prefix cannot be split into words: %w", err)
	}
	for _, path := range []string{p.Conda, p.Python, p.Rscript, p.Dir, p.Omicos} {
		if strings.Contains(path, "/") && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") {
			return fmt.Errorf("the path %q must start with / or ~/", path)
		}
	}
	return nil
}
