// Package space measures what omicos keeps on disk, and removes what nothing needs.
package space

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"omicos/execution"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/kernel"
	"omicos/notebook/checkpoint"
	"omicos/store"
)

// The names of the parts.
const (
	Ledger       = "ledger"
	KeptLedgers  = "kept ledgers"
	Figures      = "figures"
	Outputs      = "long outputs"
	Environments = "environments"
	Jobs         = "job files"
	Checkpoints  = "checkpoints"
	Pythons      = "base Pythons"
	Other        = "other"
)

// The operations, which the host serves.
var (
	OpSizes = op.Def[op.None, Sizes]{Name: "host.sizes", Class: op.Read}
	OpPrune = op.Def[Request, Freed]{Name: "host.prune", Class: op.OwnerOnly}
)

// Part is one kind of thing on disk. Quotas count both its bytes and its files.
type Part struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	Files int    `json:"files"`
}

// Parts are the largest first.
type Parts []Part

func (parts Parts) with(more Part) Parts {
	parts = slices.Clone(parts)
	at := slices.IndexFunc(parts, func(p Part) bool { return p.Name == more.Name })
	if at >= 0 {
		parts[at].Bytes, parts[at].Files = parts[at].Bytes+more.Bytes, parts[at].Files+more.Files
	} else if more.Bytes > 0 || more.Files > 0 {
		parts = append(parts, more)
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return parts
}

// Total adds the parts up.
func (parts Parts) Total() (total Part) {
	for _, part := range parts {
		total.Bytes, total.Files = total.Bytes+part.Bytes, total.Files+part.Files
	}
	return total
}

// Sizes is what a project's private folder holds, and what omicos keeps for the user outside all projects.
type Sizes struct {
	Folder  string `json:"folder"`
	Project Parts  `json:"project"`
	User    Parts  `json:"user"`
}

// Measure reads every folder, which takes a while for an environment on a network disk.
func Measure(p project.Project, checkpoints config.Checkpoints) Sizes {
	sizes := Sizes{Folder: p.Private()}
	for _, path := range entries(p.Private()) {
		sizes.Project = sizes.Project.with(measure(partOf(filepath.Base(path)), path))
	}
	for _, path := range entries(config.UserState()) {
		if name := filepath.Base(path); path != filepath.Dir(p.Private()) {
			sizes.User = sizes.User.with(measure(cmp.Or(map[string]string{kernel.ManagedPythons: Pythons, "jobs": Jobs}[name], Other), path))
		}
	}
	sizes.User = sizes.User.with(measure(Checkpoints, checkpointFolder(checkpoints)))
	return sizes
}

// checkpointFolder is empty if there is none.
func checkpointFolder(settings config.Checkpoints) string {
	if found, _ := filepath.Glob(filepath.Join(cmp.Or(settings.Dir, config.UserCache()), "omicos-checkpoints-*")); found == nil {
		return ""
	}
	checkpoints, err := checkpoint.Open(settings)
	if err != nil {
		return ""
	}
	return checkpoints.Folder
}

func partOf(name string) string {
	switch kept, _ := filepath.Match(store.KeptPattern, name); {
	case kept:
		return KeptLedgers
	case name == store.LedgerFile:
		return Ledger
	case name == store.FilesFolder:
		return Figures
	case name == execution.LogsFolder:
		return Outputs
	case name == "environments":
		return Environments
	case name == serveFolder, strings.HasPrefix(name, "pipeline-"):
		return Jobs
	}
	return Other
}

func entries(folder string) (paths []string) {
	found, _ := os.ReadDir(folder)
	for _, entry := range found {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}

// Bytes is the room that a file or a folder takes on disk.
func Bytes(path string) int64 { return measure("", path).Bytes }

func measure(name, path string) Part {
	part, seen := Part{Name: name}, map[uint64]bool{}
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			if stat := info.Sys().(*syscall.Stat_t); !seen[stat.Ino] {
				seen[stat.Ino] = true
				part.Bytes, part.Files = part.Bytes+512*stat.Blocks, part.Files+1
			}
		}
		return nil
	})
	return part
}
