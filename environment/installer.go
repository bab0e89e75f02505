package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/proc"
	"omicos/internal/safepath"
)

const (
	pypi          = "https://pypi.org/simple"
	maxWheels     = 2000
	maxWheelBytes = 20 << 30
)

// source is where packages come from: a folder of wheels, or else an index.
type source struct {
	// name is for people, so without a password.
	name, index, wheels string
}

func (s *Service) sourceFor(call op.Call, wheels string) (source, error) {
	if wheels != "" {
		folder, err := filepath.EvalSymlinks(filepath.Join(s.host.Project.Root, wheels))
		if _, inside := safepath.Within(s.host.Project.Root, folder); err != nil || !inside || !filepath.IsLocal(wheels) {
			return source{}, op.Errorf(op.Invalid, "the wheels must be in a folder of the project, and %s is none", wheels)
		}
		_, err = listWheels(folder)
		return source{name: wheels, wheels: folder}, err
	}
	index := cmp.Or(call.Settings.Environments.Index, pypi)
	link, err := url.Parse(index)
	if err != nil || link.Host == "" || link.Scheme != "https" && (link.Scheme != "http" || !net.ParseIP(link.Hostname()).IsLoopback()) {
		return source{}, op.Errorf(op.Invalid, "index, under [environments] in your settings, must be an https:// URL")
	}
	return source{name: link.Scheme + "://" + link.Host + link.Path, index: index}, nil
}

func listWheels(folder string) (names []string, _ error) {
	entries, err := os.ReadDir(folder)
	if len(entries) > maxWheels {
		return nil, op.Errorf(op.Invalid, "%s has more than %s entries", folder, human.Thousands(maxWheels))
	}
	var size int64
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".whl" || entry.Name()[0] == '.' {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil, op.Errorf(op.Invalid, "%s in %s is not a regular file", entry.Name(), folder)
		}
		if size += info.Size(); size > maxWheelBytes {
			return nil, op.Errorf(op.Invalid, "the wheels in %s are larger than 20 GiB", folder)
		}
		names = append(names, entry.Name())
	}
	return names, err
}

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
	for _, folder := range filepath.SplitList(proc.Getenv(shop.env, "PATH")) {
		if found, err := exec.LookPath(filepath.Join(folder, "uv")); err == nil && filepath.IsAbs(folder) {
			in.uv = cmp.Or(in.uv, found)
		}
	}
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
	err = errors.Join(err, os.Mkdir(staged, 0o700))
	for _, name := range names {
		if err == nil {
			err = bring(filepath.Join(from.wheels, name), filepath.Join(staged, name))
		}
	}
	return err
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
	own := "--progress-bar=off"
	if in.uv != "" {
		own = "--compile-bytecode" // as pip does; a kernel will write none
	}
	return in.call(ctx, python, slices.Concat([]string{"install", own, "--require-hashes", "--only-binary=:all:", "--no-deps", "-r", pins}, in.from)...)
}

// resolve pins what is requested. uv keeps the versions of an earlier lock where it can.
func (in installer) resolve(ctx context.Context, requested []string, earlier Lock) (Lock, error) {
	wanted, result := filepath.Join(in.dir, "requested.in"), filepath.Join(in.dir, "resolved.txt")
	var preferred strings.Builder
	for _, pin := range earlier.Packages {
		fmt.Fprintf(&preferred, "%s==%s\n", pin.Name, pin.Version)
	}
	if err := errors.Join(os.WriteFile(wanted, []byte(strings.Join(requested, "\n")), 0o600), os.WriteFile(result, []byte(preferred.String()), 0o600)); err != nil {
		return Lock{}, err
	}
	in.log = io.Discard
	arguments := []string{"install", "--quiet", "--dry-run", "--ignore-installed", "--report", result, "-r", wanted}
	if in.uv != "" {
		arguments = []string{"compile", "--quiet", "--no-header", "--no-annotate", "-o", result, wanted}
		if in.from == nil {
			arguments = append(arguments, "--generate-hashes")
		}
	}
	python, err := in.makeVenv(ctx, filepath.Join(in.dir, "empty")) // a system's Python may refuse even a dry run
	if err == nil {
		err = in.call(ctx, python, slices.Concat(arguments, []string{"--only-binary=:all:"}, in.from)...)
	}
	if err != nil {
		return Lock{}, err
	}
	data, err := os.ReadFile(result)
	if err != nil {
		return Lock{}, err
	} else if in.uv == "" {
		return readPipReport(data)
	} else if in.from == nil {
		return parseLock(string(data))
	}
	return pinWheels(ctx, strings.Fields(string(data)), filepath.Join(in.dir, "wheels"))
}

// pinWheels gives each NAME==VERSION the hashes of its wheels in a folder. uv would unpack them all to do so.
func pinWheels(ctx context.Context, resolved []string, folder string) (lock Lock, _ error) {
	wheels, _ := os.ReadDir(folder)
	for _, requirement := range resolved {
		var pin Package
		pin.Name, pin.Version, _ = strings.Cut(requirement, "==")
		for _, wheel := range wheels {
			name, rest, _ := strings.Cut(wheel.Name(), "-")
			if version, _, _ := strings.Cut(rest, "-"); normalName(name) != normalName(pin.Name) || normalName(version) != normalName(pin.Version) {
				continue
			}
			entry, err := new(filehash.Cache).Sum(ctx, filepath.Join(folder, wheel.Name()))
			if err != nil {
				return lock, fmt.Errorf("%s: %w", wheel.Name(), err)
			}
			pin.SHA256 = append(pin.SHA256, entry.SHA256)
		}
		lock.Packages = append(lock.Packages, pin)
	}
	return lock.normal()
}

// makeVenv leaves out pip, with which a cell could change the venv. It starts from the
// versioned program, so that an upgrade of the system's python3 does not change it either.
func (in installer) makeVenv(ctx context.Context, folder string) (python string, err error) {
	_, err = in.run(ctx, deadline, in.base.Executable, "-I", "-B", "-m", "venv", "--without-pip", folder)
	return filepath.Join(folder, "bin", "python"), err
}

func readPipReport(data []byte) (lock Lock, _ error) {
	var report struct {
		Install []struct {
			Metadata Package `json:"metadata"`
			Download struct {
				Archive struct {
					Hash   string            `json:"hash"`
					Hashes map[string]string `json:"hashes"`
				} `json:"archive_info"`
			} `json:"download_info"`
		} `json:"install"`
	}
	if err := jsonx.Unmarshal(data, &report); err != nil {
		return lock, fmt.Errorf("pip's report cannot be read: %w", err)
	}
	for _, item := range report.Install {
		archive := item.Download.Archive
		item.Metadata.SHA256 = []string{cmp.Or(archive.Hashes["sha256"], strings.TrimPrefix(archive.Hash, "sha256="))}
		lock.Packages = append(lock.Packages, item.Metadata)
	}
	return lock.normal()
}
