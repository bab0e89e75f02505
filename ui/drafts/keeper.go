// Package drafts keeps any editor's unsaved changes from being lost: it copies
// them to the host as they are made, offers them back, and asks before leaving.
package drafts

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"omicos/draft"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/ui/pane"
)

// writeGap is the least time between two writes, and so about the most typing that a crash can lose.
const writeGap = 300 * time.Millisecond

// Keeper mirrors one editor's unsaved state in the host.
type Keeper struct {
	env         *pane.Env
	id, subject string
	latest      version
	writing     bool

	mu      sync.Mutex // orders a write in the background and the one at exit
	written int
}

type version struct {
	number  int
	content any
	// replaces are drafts whose content this one has taken over.
	replaces []string
}

// NewKeeper starts keeping drafts of a subject, such as "notebook:" and an ID.
func NewKeeper(env *pane.Env, subject string) *Keeper {
	k := &Keeper{env: env, id: uuid.NewString(), subject: subject}
	env.AtExit = append(env.AtExit, func(ctx context.Context) { _ = k.write(ctx, k.latest) })
	return k
}

// Keep records content, which must encode as JSON and never change. Nil means that nothing is unsaved.
func (k *Keeper) Keep(content any) {
	if content == nil && k.latest.content == nil {
		return
	}
	k.latest.content = content
	k.touch()
}

func (k *Keeper) touch() {
	if k.latest.number++; !k.writing {
		k.flush()
	}
}

func (k *Keeper) flush() {
	k.writing = true
	sent := k.latest
	pane.Go(k.env, func() (op.None, error) { return op.None{}, k.write(k.env.Context, sent) }, func(_ op.None, err error) {
		if err != nil {
			if op.CodeOf(err) != op.Gone {
				k.env.Warn("Your unsaved changes are not backed up: %v", err)
			}
			k.env.After(5*pane.RetryGap, k.flush)
			return
		}
		k.latest.replaces = k.latest.replaces[len(sent.replaces):]
		k.env.After(writeGap, func() {
			if k.writing = false; k.latest.number != sent.number {
				k.flush()
			}
		})
	})
}

func (k *Keeper) write(ctx context.Context, v version) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if v.number <= k.written {
		return nil
	}
	obsolete := v.replaces
	if v.content == nil {
		obsolete = append([]string{k.id}, obsolete...)
	} else if _, err := draft.OpPut.Call(ctx, k.env.Client, draft.PutInput{ID: k.id, Subject: k.subject, Content: jsonx.Raw(v.content)}); err != nil {
		return err
	}
	for _, id := range obsolete {
		if _, err := draft.OpDrop.Call(ctx, k.env.Client, draft.ID{ID: id}); err != nil {
			return err
		}
	}
	k.written = v.number
	return nil
}

// Others finds the subject's drafts from other terminals, past or present, the newest first.
// One that was left behind with nothing to add is dropped.
func (k *Keeper) Others(editor Restorer, then func([]*draft.Draft)) {
	pane.Ask(k.env, draft.OpList, draft.ListInput{Subject: k.subject}, func(all []*draft.Draft) {
		var others []*draft.Draft
		for _, d := range all {
			switch {
			case d.ID == k.id:
			case editor.Lacks(d):
				others = append(others, d)
			case !d.Held:
				k.retire(d.ID)
			}
		}
		then(others)
	})
}

// retire drops another draft, but only once the present content is durable.
func (k *Keeper) retire(id string) {
	k.latest.replaces = append(k.latest.replaces, id)
	k.touch()
}
