package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/jsonx"
)

const registryFormat = 1

// Registration records that the user has opened a project.
type Registration struct {
	Format   int       `json:"format"`
	Root     string    `json:"root"`
	StateDir string    `json:"stateDir,omitempty"`
	OpenedAt time.Time `json:"openedAt"`
}

// A file for each project needs no lock, which a shared home may not offer.
func registryFolder() string { return filepath.Join(config.UserState(), "registry") }

// Registration is the file that remembers the project.
func (p Project) Registration() string { return filepath.Join(registryFolder(), p.key()+".json") }

// Register remembers the project, and where its state is.
func (p Project) Register() error {
	if err := os.MkdirAll(registryFolder(), 0o700); err != nil {
		return err
	}
	entry := Registration{registryFormat, p.Root, p.StateDir, time.Now().UTC()}
	return atomicfile.WriteBytes(p.Registration(), jsonx.Raw(entry), 0o600)
}

// Forget undoes Register.
func (p Project) Forget() { _ = os.Remove(p.Registration()) }

// RememberedStateDir is the state folder that the project was last opened with, if any.
// Where the user can make no private folder, it is their own state folder.
func (p Project) RememberedStateDir() string {
	entry, _ := readRegistration(p.Registration())
	if entry.StateDir == "" && !exists(p.Private()) && p.readOnly() {
		return config.UserState()
	}
	return entry.StateDir
}

func (p Project) readOnly() bool {
	err := unix.Access(filepath.Join(p.Root, LabFolder), unix.W_OK)
	if errors.Is(err, unix.ENOENT) {
		err = unix.Access(p.Root, unix.W_OK)
	}
	return unwritable(err)
}

func unwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS)
}

// Registered lists the user's projects, the last opened first, without opening any.
func Registered() []Registration {
	files, _ := os.ReadDir(registryFolder())
	var entries []Registration
	for _, file := range files {
		if entry, ok := readRegistration(filepath.Join(registryFolder(), file.Name())); ok {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Registration) int { return b.OpenedAt.Compare(a.OpenedAt) })
	return entries
}

func readRegistration(path string) (Registration, bool) {
	var entry Registration
	data, err := os.ReadFile(path)
	if err != nil || jsonx.Unmarshal(data, &entry) != nil || entry.Format != registryFormat {
		return Registration{}, false
	}
	return entry, true
}
