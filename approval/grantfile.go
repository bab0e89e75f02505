package approval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/store"
)

const grantsFormat = 1

// grants are kept in the user's own state, so that no copy or backup of a project carries any.
type grants struct {
	project project.Project
	all     []Grant
	// followed are those whose agent's connection is being watched.
	followed map[string]bool
	// foreign is set if the file cannot be used, which is then left as it is.
	foreign error
}

type grantsFile struct {
	Format int     `json:"format"`
	Root   string  `json:"root"`
	Grants []Grant `json:"grants"`
}

func (g *grants) path() string {
	return filepath.Join(config.UserState(), "grants", store.Hash([]byte(g.project.Root))+".json")
}

func (g *grants) load() {
	g.followed = map[string]bool{}
	var file grantsFile
	data, err := os.ReadFile(g.path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil || jsonx.Unmarshal(data, &file) != nil || file.Format != grantsFormat:
		g.foreign = fmt.Errorf("%s is damaged or from a newer omicos; remove it to make grants again", g.path())
	default:
		g.all = file.Grants
	}
}

func (g *grants) inForce(now time.Time) []Grant {
	return slices.DeleteFunc(slices.Clone(g.all), func(grant Grant) bool { return !now.Before(grant.ExpiresAt) })
}

func (g *grants) covering(e *entry) (Grant, bool) {
	for _, grant := range g.inForce(time.Now()) {
		if e.askedBy(grant.Agent.Session) && slices.Contains(grant.Tools, e.Tool) {
			return grant, true
		}
	}
	return Grant{}, false
}

func (g *grants) add(grant Grant) error {
	if g.foreign != nil {
		return g.foreign
	}
	next := append(g.inForce(time.Now()), grant)
	err := g.write(next)
	if err == nil {
		g.all = next
	}
	return err
}

// remove ends a grant in this host even if the file cannot be written.
func (g *grants) remove(id string) error {
	at := slices.IndexFunc(g.all, func(grant Grant) bool { return grant.ID == id })
	if at < 0 {
		return nil
	}
	g.all = slices.Delete(g.all, at, at+1)
	delete(g.followed, id)
	if len(g.all) > 0 && g.write(g.all) == nil {
		return nil
	}
	// On a full disk, no grants in the next host are better than a revoked one.
	return os.Remove(g.path())
}

func (g *grants) write(all []Grant) error {
	if err := os.MkdirAll(filepath.Dir(g.path()), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteBytes(g.path(), jsonx.Raw(grantsFile{grantsFormat, g.project.Root, all}), 0o600)
}
