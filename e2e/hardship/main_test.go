// Package hardship drives the real binary through what clusters do to it.
package hardship

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// prelude is what the scripts share.
const prelude = `set -eEo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
private=.omicos-lab/u$(id -u)
await() { for _ in $(seq 1800); do "$@" && return; sleep 0.05; done; return 1; }
says() { said=$("${@:2}" 2>&1) || true; grep -q -- "$1" <<<"$said"; }
must_say() { says "$@" || { echo "$said" >&2; return 1; }; }
refused() { if said=$("${@:2}" 2>&1); then echo "$said" >&2; return 1; fi; must_say "$1" echo "$said"; }
first() { sed -n "s/.*\"$1\": \"\{0,1\}\([^\",]*\).*/\1/p" | sed -n 1p; }
host_pid() { omicos status --json | first pid; }
gone() { ! says '^[^Z]' ps -o stat= -p "$1"; }
draw() { omicos exec "class Image:
    def _repr_png_(self): return b'$1'
Image()" >/dev/null; }
`

type project struct{ *testenv.Project }

// newProject uses the Python without packages, which starts soonest.
func newProject(t *testing.T) project {
	t.Parallel()
	p := project{testenv.NewProject(t)}
	p.Env = append(p.Env, "VIRTUAL_ENV="+filepath.Dir(filepath.Dir(testenv.Python(t, testenv.Bare))))
	return p
}

// script runs bash in the project, where every command must succeed.
func (p project) script(text string, prefix ...string) string {
	p.T.Helper()
	command := append(prefix, "timeout", fmt.Sprint(2*testenv.Patience.Seconds()), "bash", "-c", prelude+text)
	result := testenv.Finish(p.Command(command[0], command[1:]...))
	result.Expect(p.T, 0)
	return result.Stdout
}

// withMounts runs a script that can mount file systems of its own.
func (p project) withMounts(text string) string {
	p.T.Helper()
	unshare := []string{testenv.Program(p.T, "unshare"), "--map-root-user", "--mount"}
	if testenv.Finish(p.Command(unshare[0], append(unshare[1:], "true")...)).Code != 0 {
		testenv.Missing(p.T, "the right to make user namespaces")
	}
	return p.script("trap 'omicos stop --force >/dev/null' EXIT\n"+text, unshare...)
}

// unprivileged runs a script for which file modes hold, even as root.
func (p project) unprivileged(text string) string {
	p.T.Helper()
	if os.Getuid() != 0 {
		return p.script(text)
	}
	return p.script(text, testenv.Program(p.T, "setpriv"), "--bounding-set=-all", "--inh-caps=-all")
}
