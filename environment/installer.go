package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"omicos/internal/proc"
	"omicos/kernel"
)

// installer drives uv if that is on PATH, and else the base Python's pip.
type installer struct {
	workshop
	base Probe
	// python is the base as it was chosen; only there is its pip found.
	python, uv string
	from       []string
}

func newInstaller(ctx context.Context, shop workshop, python string) (in installer, err error) {
	in = installer{workshop: shop, python: python}
	if in.base, err = shop.probe(ctx, python); err != nil {
		return in, err
	}
	if !atLeast(in.base.Version, 3, 9) {
		return in, fmt.Errorf("%s is Python %s, and kernels need 3.9 or newer; get one with omicos env python install --use", python, in.base.Version)
	}
	in.uv, _ = kernel.LookPath(shop.env, "uv")
	return in, nil
}

func (in installer) name() string {
	if in.uv != "" {
		return "uv"
	}
	return "pip"
}

func (in installer) platform() string {
	return in.base.Version + " " + in.base.Platform + " " + in.base.Arch
}

// use points the installer at a source. Of a folder it sees only the wheels that bring puts in staging, and no page that leads elsewhere.
func (in *installer) use(from source, bring func(wheel, staged string) error) error {
	if in.uv == "" && !atLeast(in.base.Pip, 22, 3) {
		return fmt.Errorf("this needs uv on PATH or pip 22.3 or newer, and the pip of %s is %s; install uv, or get a Python with omicos env python install --use",
			in.python, cmp.Or(in.base.Pip, "missing"))
	}
	if from.wheels == "" { // not as an argument, where other users would see a password
		in.env = append(in.env, "UV_INDEX_URL="+from.index, "PIP_INDEX_URL="+from.index)
		if certificates := proc.Getenv(in.env, "SSL_CERT_FILE"); certificates != "" {
			in.env = append(in.env, "PIP_CERT="+certificates)
		}
		return nil
	}
	staged := filepath.Join(in.dir, "wheels")
	in.from = []string{"--no-index", "--find-links", "wheels"}
	names, err := listWheels(from.wheels)
	if err = errors.Join(err, os.Mkdir(staged, 0o700)); err != nil {
		return err
	}
	var tasks []func() error
	for _, name := range names {
		tasks = append(tasks, func() error { return bring(filepath.Join(from.wheels, name), filepath.Join(staged, name)) })
	}
	return together(tasks...)
}

// call runs one of pip's commands, or uv's of that name, on an interpreter.
func (in installer) call(ctx context.Context, python string, arguments ...string) error {
	command := slices.Concat([]string{in.python, "-I", "-B", "-m", "pip", "--python", python, "--no-cache-dir", "--no-input", "--disable-pip-version-check"}, arguments)
	if in.uv != "" {
		command = slices.Concat([]string{in.uv, "--no-config", "--no-cache", "--no-progress", "pip"}, arguments, []string{"--python", python})
	}
	_, err := in.run(ctx, deadline, command...)
	return err
}

func (in installer) install(ctx context.Context, python, pins string) error {
	arguments := slices.Concat([]string{"install", "--require-hashes", "--only-binary=:all:", "--no-deps", "-r", pins}, in.from)
	if in.uv != "" {
		return in.call(ctx, python, append(arguments, "--compile-bytecode")...)
	}
	// pip would compile on one core.
	err := in.call(ctx, python, append(arguments, "--progress-bar=off", "--no-compile")...)
	if err == nil {
		in.compile(ctx, python, filepath.Join(filepath.Dir(filepath.Dir(python)), "lib"))
	}
	return err
}

// makeVenv leaves out pip, with which a cell could change the venv. It starts from the
// versioned program, so that an upgrade of the system's python3 does not change it either.
func (in installer) makeVenv(ctx context.Context, folder string) (python string, err error) {
	_, err = in.run(ctx, deadline, in.base.Executable, "-I", "-B", "-m", "venv", "--without-pip", folder)
	return filepath.Join(folder, "bin", "python"), err
}
