// Package config merges settings: flags, then the project's omicos.toml, then the user's file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

// ProjectFile is the name of a project's settings.
const ProjectFile = "omicos.toml"

// Interpreter is a chosen program, or an environment's folder.
type Interpreter struct {
	Path string `json:"path,omitempty"`
	// Origin is the flag or the file that named it.
	Origin string `json:"origin,omitempty"`
}

// ByFlag reports whether it was named on the command line.
func (i Interpreter) ByFlag() bool { return strings.HasPrefix(i.Origin, "--") }

// Kernels are the settings that decide how kernels start.
type Kernels struct {
	Python  Interpreter `json:"python,omitzero"`
	Rscript Interpreter `json:"rscript,omitzero"`
	// Project is the root of the project whose selected environments apply. Empty means that none do.
	Project string `json:"project,omitempty"`
	// Setup is a shell line run first, such as "module load R".
	Setup   string   `json:"setup,omitempty"`
	PassEnv []string `json:"passEnv,omitempty"`
	// Secrets name the variables that no kernel gets.
	Secrets []string `json:"secrets,omitempty"`
	// StartTimeout is in seconds.
	StartTimeout float64 `json:"startTimeout,omitzero"`
	// Share makes all notebooks of a language use the project's one kernel.
	Share       bool        `json:"share,omitzero"`
	Checkpoints Checkpoints `json:"checkpoints,omitzero"`
	RecordFiles Recording   `json:"recordFiles,omitempty"`

	Profiles map[string]Profile `json:"profiles,omitempty"`
	// Profile is the one that --profile names. A choice in the workbench after ProfileAt replaces it.
	Profile   string    `json:"profile,omitempty"`
	ProfileAt time.Time `json:"profileAt,omitzero"`
	// SSH also serves to reach a host on another node.
	SSH SSH `json:"ssh,omitzero"`
}

// Checkpoints say where saved variables go, and how much of them is kept. Zero values mean the defaults.
type Checkpoints struct {
	Dir      string  `json:"dir,omitempty"`
	BudgetGB float64 `json:"budgetGB,omitzero"`
}

// Config is the merged settings.
type Config struct {
	Kernels  Kernels
	StateDir string
	UI       UI
	Personal Personal
}

// Layer is one source of settings.
type Layer struct {
	Python       string    `toml:"python"`
	Rscript      string    `toml:"rscript"`
	Setup        string    `toml:"setup"`
	StartTimeout float64   `toml:"start_timeout"`
	ShareKernel  *bool     `toml:"share_kernel"`
	RecordFiles  Recording `toml:"record_files"`

	// The rest cannot come from a project's file, which may be a stranger's.
	PassEnv          []string           `toml:"pass_env"`
	StateDir         string             `toml:"state_dir"`
	CheckpointDir    string             `toml:"checkpoint_dir"`
	CheckpointBudget float64            `toml:"checkpoint_budget_gb"`
	UI               UI                 `toml:"ui"`
	Profiles         map[string]Profile `toml:"profiles"`
	SSH              SSH                `toml:"ssh"`
	Personal

	// Profile comes only from a flag.
	Profile string `toml:"-"`
}

// projectSettings are all that a project's file may set.
var projectSettings = []string{"python", "rscript", "setup", "start_timeout", "share_kernel", "record_files"}

// UserFile is the path of the user's settings.
func UserFile() string {
	return filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "omicos", "config.toml")
}

// UserState is the folder for per-user state, outside every project.
func UserState() string {
	return filepath.Join(xdg("XDG_STATE_HOME", ".local/state"), "omicos")
}

// UserCache is the user's folder for what can be made again.
func UserCache() string { return xdg("XDG_CACHE_HOME", ".cache") }

func xdg(variable, fallback string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(os.Getenv("HOME"), fallback)
}

// Load merges the settings for the project at root, or for none if that is empty, with those from flags.
func Load(root string, flags Layer) (Config, error) {
	var config Config
	config.Kernels.Project = root
	paths := []string{UserFile()}
	if root != "" {
		paths = append(paths, filepath.Join(root, ProjectFile))
	}
	for _, path := range paths {
		layer, err := read(path)
		if path == UserFile() {
			config.Personal = layer.Personal
			config.Personal.Chat.File, config.Kernels.Secrets = path, layer.Chat.Secrets()
			err = cmp.Or(err, config.Kernels.setPlaces(layer))
		}
		if err == nil {
			err = config.apply(layer, filepath.Dir(path), path, path)
		}
		if err != nil {
			return config, fmt.Errorf("%s: %w", path, err)
		}
	}
	if flags.Profile != "" {
		if _, err := config.Kernels.FindProfile(flags.Profile); err != nil {
			return config, err
		}
		config.Kernels.Profile, config.Kernels.ProfileAt = flags.Profile, time.Now().UTC()
	}
	return config, config.apply(flags, ".", "--python", "--rscript")
}

func read(path string) (Layer, error) {
	var layer Layer
	keys, err := toml.DecodeFile(path, &layer)
	if errors.Is(err, fs.ErrNotExist) {
		return layer, nil
	}
	if err != nil {
		return layer, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := keys.Undecoded(); len(unknown) > 0 {
		return layer, fmt.Errorf("there is no setting called %q; docs/settings.md lists them", unknown[0].String())
	}
	for _, key := range keys.Keys() {
		// TOML keys match their fields in any letter case.
		if name := strings.ToLower(key[0]); path != UserFile() && !slices.Contains(projectSettings, name) {
			return layer, fmt.Errorf("a project cannot set %s; put it in %s", name, UserFile())
		}
	}
	return layer, nil
}

func (c *Config) apply(layer Layer, base, pythonOrigin, rscriptOrigin string) error {
	for _, name := range layer.PassEnv {
		if !isVariableName(name) {
			// The rest is not shown: it may be a secret.
			name, _, _ = strings.Cut(name, "=")
			return fmt.Errorf("pass_env and --pass-env take names of variables, without values; check %q", name)
		}
	}
	usable := func(number float64) bool { return number >= 0 && number <= 1e9 } // not NaN, nor enough to overflow
	if !usable(layer.StartTimeout) || !usable(layer.CheckpointBudget) {
		return errors.New("start_timeout and checkpoint_budget_gb are numbers above zero, and at most 1e9")
	}
	kernels := &c.Kernels
	kernels.PassEnv = append(kernels.PassEnv, layer.PassEnv...)
	kernels.RecordFiles = cmp.Or(layer.RecordFiles, kernels.RecordFiles)
	kernels.Setup = cmp.Or(layer.Setup, kernels.Setup)
	kernels.StartTimeout = cmp.Or(layer.StartTimeout, kernels.StartTimeout)
	if layer.Python != "" {
		kernels.Python = Interpreter{program(base, layer.Python), pythonOrigin}
	}
	if layer.Rscript != "" {
		kernels.Rscript = Interpreter{program(base, layer.Rscript), rscriptOrigin}
	}
	if layer.ShareKernel != nil {
		kernels.Share = *layer.ShareKernel
	}
	kernels.Checkpoints.BudgetGB = cmp.Or(layer.CheckpointBudget, kernels.Checkpoints.BudgetGB)
	if layer.CheckpointDir != "" {
		kernels.Checkpoints.Dir = absolute(base, layer.CheckpointDir)
	}
	if layer.StateDir != "" {
		c.StateDir = absolute(base, layer.StateDir)
	}
	c.Personal.Cloud.Base = cmp.Or(layer.Cloud.Base, c.Personal.Cloud.Base)
	c.UI = c.UI.with(layer.UI)
	return nil
}

// program leaves a bare name for PATH to find, unless it is an environment's folder here.
func program(base, name string) string {
	if _, err := os.Stat(filepath.Join(base, name, "bin")); err != nil && !strings.Contains(name, "/") {
		return name
	}
	return absolute(base, name)
}

func absolute(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(base, path))
	}
	return path
}

func isVariableName(name string) bool {
	return name != "" && len(name) <= 128 && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	})
}
