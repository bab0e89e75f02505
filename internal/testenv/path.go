package testenv

import (
	"slices"
	"strings"
)

// PrependPath puts a folder of the project first on PATH.
func (p *Project) PrependPath(folder string) {
	at := slices.IndexFunc(p.Env, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	p.Env[at] = "PATH=" + p.Path(folder) + ":" + strings.TrimPrefix(p.Env[at], "PATH=")
}
