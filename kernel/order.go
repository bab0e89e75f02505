package kernel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/internal/config"
	"omicos/internal/safepath"
	"omicos/kernel/usage"
)

// Near follows supervisor.Command to start the first of the processes that carry an Order.
const Near = "near"

// Order asks for a kernel in a profile's place. Each process on the way there takes one step of the
// profile off it, and the last picks the interpreter from what it finds. It holds no variable but Passed.
type Order struct {
	Profile     config.Profile `json:"profile"`
	Wish        Wish           `json:"wish"`
	Settings    config.Kernels `json:"settings"`
	Inherit     bool           `json:"inherit"`
	Interactive bool           `json:"interactive"`
	Observe     bool           `json:"observe"`
	Track       usage.How      `json:"track,omitempty"`
	// Passed are the variables of pass_env, for a step that does not carry them by itself.
	Passed [][]byte `json:"passed,omitempty"`
	// Before has the hashes of the variables that there were before the modules and the prefix.
	Before []string `json:"before,omitempty"`
	// OwnsJob tells the first process in an allocation that the job is for this kernel alone.
	OwnsJob bool `json:"ownsJob,omitzero"`
}

// order is Spec for a wish with a profile. It runs nothing.
func (l Launcher) order(wish Wish) (Spec, error) {
	profile, err := l.Settings.FindProfile(wish.Profile)
	if err != nil {
		return Spec{}, err
	}
	env, settings := l.environ(), l.Settings
	settings.Profiles, settings.Setup = nil, cmp.Or(profile.Setup, settings.Setup)
	order := &Order{Profile: profile, Wish: wish, Settings: settings, Inherit: l.Inherit}
	for name, value := range env {
		if slices.ContainsFunc(settings.PassEnv, func(passed string) bool { return strings.EqualFold(name, passed) }) {
			order.Passed = append(order.Passed, []byte(name+"="+value))
		}
	}
	return Spec{
		Language: cmp.Or(wish.Language, Python), Command: []string{"the kernel of the profile " + wish.Profile}, Dir: wish.Dir, Env: env.list(),
		StartTimeout: l.startTimeout(), order: order,
	}, nil
}

func (l Launcher) startTimeout() time.Duration {
	return time.Duration(l.Settings.StartTimeout * float64(time.Second))
}

// NoteEnvironment lets the far side tell which variables the next step sets. Those reach the kernel, like a setup line's.
func (o *Order) NoteEnvironment() {
	for _, variable := range os.Environ() {
		o.Before = append(o.Before, hashOf(variable))
	}
}

func hashOf(variable string) string {
	sum := sha256.Sum256([]byte(variable))
	return hex.EncodeToString(sum[:8])
}

// spec fills an order from this process's own surroundings.
func (o Order) spec(ctx context.Context) (Spec, Choice, error) {
	launcher, wish := Launcher{Settings: o.Settings, Inherit: o.Inherit}, o.Wish
	for _, variable := range o.Passed {
		launcher.Env = append(launcher.Env, string(variable))
	}
	for _, variable := range os.Environ() {
		launcher.Env = append(launcher.Env, variable)
		if name, _, _ := strings.Cut(variable, "="); o.Before != nil && !slices.Contains(o.Before, hashOf(variable)) {
			launcher.Settings.PassEnv = append(launcher.Settings.PassEnv, name)
		}
	}
	conda, err := parseEnviron(launcher.Env).condaEnvironment(InHome(o.Profile.Conda))
	if err != nil {
		return Spec{}, Choice{}, err
	}
	for setting, own := range map[*config.Interpreter]string{&launcher.Settings.Python: o.Profile.Python, &launcher.Settings.Rscript: o.Profile.Rscript} {
		if path := cmp.Or(InHome(own), conda); path != "" && !setting.ByFlag() {
			*setting = config.Interpreter{Path: path, Origin: "the profile " + wish.Profile}
		}
	}
	wish.Profile, wish.Dir = "", cmp.Or(InHome(o.Profile.Dir), wish.Dir)
	if !safepath.Exists(wish.Dir) {
		return Spec{}, Choice{}, fmt.Errorf("there is no folder %s; share or mount it, or set dir in the profile", wish.Dir)
	}
	spec, choice, err := launcher.Spec(ctx, wish)
	spec.Interactive, spec.Observe, spec.Track = o.Interactive, o.Observe, o.Track
	return spec, choice, err
}

// InHome fills in a leading ~/.
func InHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

// condaEnvironment finds an environment's folder by its name, without running conda, which takes seconds.
func (e environ) condaEnvironment(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	places := []string{name}
	if !filepath.IsAbs(name) {
		places = e.condaPlaces(name)
	}
	for _, place := range places {
		if filepath.IsAbs(place) && safepath.Exists(place, "conda-meta") {
			return place, nil
		}
	}
	return "", fmt.Errorf("there is no conda environment %s; give its folder, as conda env list shows it", name)
}

func (e environ) condaPlaces(name string) (places []string) {
	roots := []string{prefixOf(e["CONDA_EXE"]), e["MAMBA_ROOT_PREFIX"]}
	if conda, err := e.lookPath("conda"); err == nil {
		roots = append(roots, prefixOf(conda))
	}
	for _, folder := range []string{".conda", "miniforge3", "miniconda3", "anaconda3", "mambaforge", "micromamba", ".local/share/mamba"} {
		roots = append(roots, filepath.Join(e["HOME"], folder))
	}
	if name == "base" {
		return roots
	}
	for _, folder := range filepath.SplitList(e["CONDA_ENVS_PATH"] + ":" + e["CONDA_ENVS_DIRS"]) {
		places = append(places, filepath.Join(folder, name))
	}
	for _, root := range roots {
		places = append(places, filepath.Join(root, "envs", name))
	}
	known, _ := os.ReadFile(filepath.Join(e["HOME"], ".conda", "environments.txt"))
	for line := range strings.Lines(string(known)) {
		if line = strings.TrimSpace(line); filepath.Base(line) == name {
			places = append(places, line)
		}
	}
	return places
}
