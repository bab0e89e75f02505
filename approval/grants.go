package approval

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/store"
)

// MaxGrant is the longest that a grant can last.
const MaxGrant = 24 * time.Hour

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

// newGrant checks what the owner wants to grant to a request's agent.
func (q *Queue) newGrant(e *entry, by op.Actor, in DecideInput) (Grant, error) {
	if !(in.Seconds > 0 && in.Seconds <= MaxGrant.Seconds()) {
		return Grant{}, op.Errorf(op.Invalid, "a grant needs a time, of at most %.0f hours", MaxGrant.Hours())
	}
	tools, known := slices.Compact(slices.Sorted(slices.Values(in.Tools))), q.grantable()
	if len(tools) == 0 {
		tools = []string{e.Tool}
	}
	for _, tool := range tools {
		if tool != e.Tool && !slices.Contains(known, tool) {
			return Grant{}, op.Errorf(op.Invalid, "%q is not a tool that needs approval; omicos call lists the tools", tool)
		}
	}
	now := time.Now().UTC()
	return Grant{ID: newID(), Agent: e.From, Tools: tools, By: by, GrantedAt: now, ExpiresAt: now.Add(seconds(in.Seconds))}, nil
}

// announceExpiry tells the screens when a grant has run out.
func (q *Queue) announceExpiry(grant Grant) {
	time.AfterFunc(time.Until(grant.ExpiresAt), func() { q.changes.Bump() })
}

// endWith revokes a grant when its agent disconnects. It needs mu.
func (q *Queue) endWith(connection <-chan struct{}, grant Grant) {
	if q.grants.followed[grant.ID] {
		return
	}
	q.grants.followed[grant.ID] = true
	go func() {
		select {
		case <-connection:
		case <-time.After(time.Until(grant.ExpiresAt)):
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.closed {
			return // it is the host that left, and the agent will connect to the next
		}
		if err := q.grants.remove(grant.ID); err != nil {
			log.Print(err)
		}
		q.changes.Bump()
	}()
}

func (q *Queue) revoke(id string) (Grant, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, grant := range q.grants.inForce(time.Now()) {
		if grant.ID == id {
			defer q.changes.Bump()
			return grant, q.grants.remove(id)
		}
	}
	return Grant{}, op.Errorf(op.NotFound, "there is no grant %q in force; omicos approvals lists them", id)
}
