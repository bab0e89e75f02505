// Package install tries the ways in which users get omicos.
package install

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"omicos/internal/testenv"
)

// account is a bare one, outside the checkout, that is not root's.
func account(t *testing.T) (home string, run func(script string) string) {
	const nobody = 65534
	home, err := os.MkdirTemp("", "omicos-account-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	var process syscall.SysProcAttr
	if os.Geteuid() == 0 {
		process.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		_ = os.Chown(home, nobody, nobody)
	}
	return home, func(script string) string {
		t.Helper()
		command := exec.Command("bash", "-euc", script)
		command.Dir, command.SysProcAttr, command.Env = home, &process, []string{"HOME=" + home, "PATH=" + home + "/.local/bin:/usr/bin:/bin", "LANG=C.UTF-8"}
		return must(t, command)
	}
}

func must(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	result := testenv.Finish(command)
	if result.Code != 0 {
		t.Fatal(command, result)
	}
	return result.Stdout
}

const mainJob = `omicos init "my study"; cd "my study"; echo '# mine' >>omicos.toml; omicos init; grep '# mine' omicos.toml
	omicos run tour.ipynb; grep -m1 -o '"completed"' tour.out.ipynb; omicos exec '6 * 7'; omicos stop`

func TestTheArchiveRunsTheMainJob(t *testing.T) {
	home, run := account(t)
	must(t, exec.Command(filepath.Join(testenv.Root(), "scripts/dist"), home, runtime.GOOS+"/"+runtime.GOARCH))
	testenv.Contains(t, run(`sha256sum -c SHA256SUMS; mkdir .local; tar -xzf omicos-*.tar.gz -C .local --strip-components=1; `+mainJob),
		"OK", "kept   omicos.toml", "# mine", `"completed"`, "42")
	testenv.Contains(t, run(`cd .local/share; cat man/man1/omicos-run.1 doc/omicos/THIRD-PARTY-NOTICES; bash -n bash-completion/completions/omicos; omicos __complete hist`),
		".SH SYNOPSIS", "go.etcd.io/bbolt@", "The Go Authors", "ui/syntax/lexers", "history\t")
	if binary, err := elf.Open(home + "/.local/bin/omicos"); err != nil || binary.Section(".interp") != nil {
		t.Error("the binary is not static", err)
	}
}

func TestAnInstallFromAGitAddressRunsTheMainJob(t *testing.T) {
	home, run := account(t)
	install := exec.Command("bash", "-euc", `git clone -q --depth 1 "file://$1" omicos; cd omicos; go install -trimpath ./cmd/omicos; rm -rf "$PWD"`, "-", testenv.Root())
	install.Dir, install.Env = t.TempDir(), append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+home+"/.local/bin")
	run("mkdir -p .local/bin")
	must(t, install)
	testenv.Contains(t, run(mainJob), `"completed"`, "42")
}
