package kernel

import (
	"cmp"
	"context"
	"errors"

	"omicos/internal/config"
)

// Shell is the language of a kernel that runs its Spec's Command anew for each Execute,
// with the code as a last argument. It answers no questions.
const Shell Language = "shell"

// Environment lists the packages that such an interpreter would find now, without starting it.
func (i Info) Environment() Environment { return readEnvironment(i) }

// ShellSpec runs bash in the environment of the chosen Python, whose tools a command expects to find.
func (l Launcher) ShellSpec(ctx context.Context, wish Wish) (Spec, error) {
	wish.Language = Python
	spec, _, err := l.Spec(ctx, wish)
	// A chosen Python that is gone is an error, as bash would find another in its place.
	if _, needsNone := errors.AsType[noneAtAll](err); needsNone {
		l.Settings.Python = config.Interpreter{Path: "bash"}
		spec, _, err = l.Spec(ctx, wish)
	}
	bash, _ := parseEnviron(spec.Env).lookPath("bash")
	spec.Language, spec.Jupyter, spec.Command = Shell, nil, []string{cmp.Or(bash, "/bin/bash"), "-euo", "pipefail", "-c"}
	return spec, err
}
