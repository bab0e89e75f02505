package kernel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"omicos/internal/config"
	"omicos/internal/proc"
	"omicos/kernel/usage"
)

// Launcher turns a caller's settings and environment into kernel Specs.
type Launcher struct {
	Settings config.Kernels `json:"settings"`
	// Env is the caller's whole environment. It is never stored or logged.
	Env []string `json:"env"`
	// Inherit passes all of Env on, instead of only the allowed variables.
	Inherit bool `json:"-"`

	baseOnly bool
}

// Spec runs the setup line, picks an interpreter and activates its environment.
// With a profile, that happens on the far side when the kernel starts, and the Choice is empty.
func (l Launcher) Spec(ctx context.Context, wish Wish) (Spec, Choice, error) {
	if wish.Profile != "" && wish.Profile != config.LocalProfile {
		spec, err := l.order(wish)
		return spec, Choice{}, err
	}
	full := l.environ()
	env := maps.Clone(full)
	if !l.Inherit {
		maps.DeleteFunc(env, func(name, value string) bool { return !allowed(name, value, l.Settings.PassEnv) })
	}
	if l.Settings.Setup != "" {
		// The line may need any of the caller's variables; the kernel gets what it changes.
		after, err := full.after(ctx, l.Settings.Setup, wish.Dir)
		if err != nil {
			return Spec{}, Choice{}, fmt.Errorf("the setup line %q failed: %w", l.Settings.Setup, err)
		}
		env.applyChanges(full, after)
		full = after
	}
	choice, err := l.choose(wish, full)
	if err == nil {
		err = choice.Check(ctx)
	}
	if err != nil {
		return Spec{}, choice, err
	}
	if env, err = env.activate(ctx, prefixOf(choice.Command[0]), l.Inherit); err != nil {
		return Spec{}, choice, err
	}
	for name, value := range choice.specEnv {
		env[name] = os.Expand(value, func(other string) string { return full[other] })
	}
	env["PWD"] = wish.Dir
	return Spec{
		Language: cmp.Or(choice.language, wish.Language), Command: choice.Command, Dir: wish.Dir, Env: l.withoutSecrets(env).list(), Jupyter: choice.Jupyter,
		StartTimeout: l.startTimeout(),
	}, choice, nil
}

// environ is the caller's environment, told of the job that this process is in, if any.
func (l Launcher) environ() environ {
	env := l.withoutSecrets(parseEnviron(l.Env))
	for name := range strings.FieldsSeq(proc.JobVariables) {
		if value := os.Getenv(name); value != "" && proc.JobCPUs() > 0 {
			env[name] = value
		}
	}
	return env
}

// PublicEnv is Env without omicos's own secrets, for a program that may store it, as Slurm does.
func (l Launcher) PublicEnv() []string { return l.withoutSecrets(parseEnviron(l.Env)).list() }

// Passed gives the variables that the caller has set on purpose for kernels.
func (l Launcher) Passed() map[string]string {
	env := l.withoutSecrets(parseEnviron(l.Env))
	maps.DeleteFunc(env, func(name, _ string) bool {
		return name != "CUDA_VISIBLE_DEVICES" && !slices.Contains(l.Settings.PassEnv, name)
	})
	return env
}

// withoutSecrets removes omicos's own secrets, such as model keys, from env.
func (l Launcher) withoutSecrets(env environ) environ {
	maps.DeleteFunc(env, func(name, _ string) bool {
		return strings.HasPrefix(name, "OMICOS_") && looksSecret(name) || slices.Contains(l.Settings.Secrets, name)
	})
	return env
}

// Track is the Spec.Track that the settings ask for.
func (l Launcher) Track() usage.How {
	switch l.Settings.RecordFiles {
	case config.RecordNothing:
		return ""
	case config.RecordSystemCalls:
		return usage.SystemCall
	}
	return usage.Interpreter
}
