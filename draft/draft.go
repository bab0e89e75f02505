// Package draft keeps unsaved edits in the host, so that they survive a dropped
// connection or a crash. Any editor can use it; what a draft holds is its own affair.
package draft

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/op"
	"omicos/store"
)

// Draft is one editor's unsaved state.
type Draft struct {
	store.Header
	// Subject names what is edited, such as "notebook:" and its ID.
	Subject   string         `json:"subject"`
	Content   jsontext.Value `json:"content"`
	UpdatedAt time.Time      `json:"updatedAt"`
	// Held is true while the terminal that last wrote it is still connected.
	Held bool `json:"held,omitzero"`
}

// PutInput stores a draft under an ID that its editor chose, replacing what that ID held.
type PutInput struct {
	ID      string         `json:"id"`
	Subject string         `json:"subject"`
	Content jsontext.Value `json:"content"`
}

// ListInput asks for one subject's drafts, or with none for all.
type ListInput struct {
	Subject string `json:"subject,omitempty"`
}

// ID names one draft.
type ID struct {
	ID string `json:"id"`
}

// The operations. Each change is durable when it returns.
var (
	OpPut  = op.Def[PutInput, op.None]{Name: "draft.put", Class: op.HumanOnly}
	OpList = op.Def[ListInput, []*Draft]{Name: "draft.list", Class: op.HumanOnly}
	OpDrop = op.Def[ID, op.None]{Name: "draft.drop", Class: op.HumanOnly}
)

var drafts = store.Table[*Draft]{Kind: "draft", Quiet: true}

// Register adds the operations.
func Register(r op.Registry, ledger *store.Store) {
	var holders sync.Map // draft ID → the writer's connection
	OpPut.Handle(r, func(call op.Call, in PutInput) (op.None, error) {
		if in.ID == "" || len(in.Content) == 0 {
			return op.None{}, op.Errorf(op.Invalid, "a draft needs an ID and content")
		}
		holders.Store(in.ID, call.Connection)
		return op.None{}, ledger.Update(func(tx store.Tx) error {
			if err := drafts.Delete(tx, in.ID); err != nil {
				return err
			}
			return drafts.Put(tx, &Draft{Header: store.Header{ID: in.ID}, Subject: in.Subject, Content: in.Content, UpdatedAt: time.Now().UTC()})
		})
	})
	OpList.Handle(r, func(_ op.Call, in ListInput) ([]*Draft, error) {
		var page store.Page[*Draft]
		err := ledger.View(func(tx store.Tx) (err error) {
			page, err = drafts.Page(tx, store.Query[*Draft]{Limit: -1, Keep: func(d *Draft) bool { return in.Subject == "" || d.Subject == in.Subject }})
			return err
		})
		for _, d := range page.Items {
			holder, known := holders.Load(d.ID)
			d.Held = known && holder.(context.Context).Err() == nil
		}
		return page.Items, err
	})
	OpDrop.Handle(r, func(_ op.Call, in ID) (op.None, error) {
		holders.Delete(in.ID)
		return op.None{}, ledger.Update(func(tx store.Tx) error { return drafts.Delete(tx, in.ID) })
	})
}
