package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/filehash"
	"omicos/internal/jsonx"
)

// resolve pins what is requested. It keeps the versions of an earlier lock where it can: uv each by itself, and pip all or none.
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
	python := in.python
	var err error
	if in.uv != "" {
		arguments = []string{"compile", "--quiet", "--no-header", "--no-annotate", "-o", result, wanted}
		if in.from == nil {
			arguments = append(arguments, "--generate-hashes")
		}
	} else if python, err = in.makeVenv(ctx, filepath.Join(in.dir, "empty")); err != nil { // a system's Python may refuse even pip's dry run
		return Lock{}, err
	}
	arguments = slices.Concat(arguments, []string{"--only-binary=:all:"}, in.from)
	// pip reads its constraints before it writes its report in their place.
	if in.uv != "" || len(earlier.Packages) == 0 || in.call(ctx, python, append(slices.Clip(arguments), "-c", result)...) != nil {
		if err := in.call(ctx, python, arguments...); err != nil {
			return Lock{}, err
		}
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
	lock.Packages = make([]Package, len(resolved))
	var tasks []func() error
	for i, requirement := range resolved {
		pin := &lock.Packages[i]
		pin.Name, pin.Version, _ = strings.Cut(requirement, "==")
		tasks = append(tasks, func() error { return addHashes(ctx, pin, folder, wheels) })
	}
	if err := together(tasks...); err != nil {
		return lock, err
	}
	return lock.normal()
}

func addHashes(ctx context.Context, pin *Package, folder string, wheels []os.DirEntry) error {
	for _, wheel := range wheels {
		name, rest, _ := strings.Cut(wheel.Name(), "-")
		if version, _, _ := strings.Cut(rest, "-"); normalName(name) != normalName(pin.Name) || normalName(version) != normalName(pin.Version) {
			continue
		}
		entry, err := new(filehash.Cache).Sum(ctx, filepath.Join(folder, wheel.Name()))
		if err != nil {
			return fmt.Errorf("%s: %w", wheel.Name(), err)
		}
		pin.SHA256 = append(pin.SHA256, entry.SHA256)
	}
	return nil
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
