package kernel

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"omicos/internal/jsonx"
)

// Environment identifies the software that ran some code. It never holds environment variables.
type Environment struct {
	Language   Language `json:"language"`
	Version    string   `json:"version"`
	Executable string   `json:"executable"`
	Platform   string   `json:"platform"`
	Isolated   bool     `json:"isolated,omitzero"`
	// Packages gives every installed package's version. A core Python package that is missing is null.
	Packages map[string]*string `json:"packages,omitempty"`
	// Fingerprint is the SHA-256 of the other fields, as key-sorted compact JSON.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// CorePackages are the Python packages whose absence is worth recording.
var CorePackages = []string{"numpy", "pandas", "scipy", "anndata", "scanpy", "omicverse", "matplotlib"}

// packageCache reads package folders again only after one has changed, as by an install from a cell.
type packageCache struct {
	mu       sync.Mutex
	modified []int64
	last     Environment
}

func (c *packageCache) environment(info Info) Environment {
	c.mu.Lock()
	defer c.mu.Unlock()
	modified := make([]int64, len(info.Libraries))
	for i, folder := range info.Libraries {
		if stat, err := os.Stat(folder); err == nil {
			modified[i] = stat.ModTime().UnixNano()
		}
	}
	if c.last.Fingerprint == "" || !slices.Equal(modified, c.modified) {
		c.modified, c.last = modified, readEnvironment(info)
	}
	return c.last
}

func readEnvironment(info Info) Environment {
	env := Environment{
		Language: info.Language, Version: info.Version, Executable: info.Executable,
		Platform: info.Platform, Isolated: info.Isolated, Packages: map[string]*string{},
	}
	identify := rPackage
	if info.Language == Python && !info.Jupyter { // the protocol does not say where packages are
		identify = pythonPackage
		for _, name := range CorePackages {
			env.Packages[name] = nil
		}
	}
	for _, folder := range info.Libraries {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			// The first folder that has a package is the one it loads from.
			if name, version := identify(folder, entry.Name()); version != "" && env.Packages[name] == nil {
				env.Packages[name] = &version
			}
		}
	}
	canonical, _ := jsonx.Canonical(env) // strings and a map always encode
	sum := sha256.Sum256(canonical)
	env.Fingerprint = hex.EncodeToString(sum[:])
	return env
}

// Installs is a hash of when each Python or R package in some folders was installed, which shows a reinstall that keeps the version.
func Installs(libraries []string) string {
	hash := sha256.New()
	for _, folder := range libraries {
		entries, _ := os.ReadDir(folder)
		python := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return isPythonRecord(entry.Name()) })
		for _, entry := range entries {
			record := filepath.Join(folder, entry.Name())
			if python && !isPythonRecord(record) || !python && entry.Type().IsRegular() {
				continue
			} else if !python {
				record += "/DESCRIPTION"
			}
			if info, err := os.Stat(record); err == nil {
				_, _ = fmt.Fprintln(hash, record, info.ModTime().UnixNano())
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func isPythonRecord(name string) bool {
	return slices.Contains([]string{".dist-info", ".egg-info", ".egg"}, filepath.Ext(name))
}

var nameSeparators = strings.NewReplacer("_", "-", ".", "-")

// pythonPackage reads NAME-VERSION.dist-info, or the older NAME[-VERSION[-pyX.Y]].egg-info.
func pythonPackage(folder, entry string) (name, version string) {
	if !isPythonRecord(entry) {
		return "", ""
	}
	name, version, _ = strings.Cut(strings.TrimSuffix(entry, filepath.Ext(entry)), "-")
	if version, _, _ = strings.Cut(version, "-"); version == "" {
		version = versionField(filepath.Join(folder, entry, "PKG-INFO"))
	}
	return nameSeparators.Replace(strings.ToLower(name)), version
}

func rPackage(folder, entry string) (name, version string) {
	if strings.HasPrefix(entry, "00LOCK") {
		return "", ""
	}
	return entry, versionField(filepath.Join(folder, entry, "DESCRIPTION"))
}

func versionField(path string) string {
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		if version, ok := strings.CutPrefix(line, "Version:"); ok {
			return strings.TrimSpace(version)
		}
	}
	return ""
}
