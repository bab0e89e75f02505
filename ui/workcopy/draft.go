package workcopy

import (
	"maps"
	"slices"

	"omicos/draft"
	"omicos/internal/jsonx"
	"omicos/notebook/document"
)

// unsaved is a notebook's draft. With its base it can be merged into any later revision.
type unsaved struct {
	Base      []document.Cell           `json:"base"`
	Cells     []document.Cell           `json:"cells"`
	Conflicts map[string]*document.Cell `json:"conflicts,omitempty"`
}

func (c *Copy) keepDraft() {
	if c.Changed() {
		c.Drafts.Keep(unsaved{c.base.cells, c.Cells, maps.Clone(c.Conflicts)})
	} else {
		c.Drafts.Keep(nil)
	}
}

func (c *Copy) withDraft(d *draft.Draft) ([]document.Cell, map[string]*document.Cell, error) {
	var content unsaved
	if err := jsonx.Unmarshal(d.Content, &content); err != nil {
		return nil, nil, err
	}
	merged, conflicts := document.Merge(content.Base, content.Cells, c.Cells)
	for id, theirs := range content.Conflicts {
		if _, known := conflicts[id]; !known {
			conflicts[id] = theirs
		}
	}
	return merged, conflicts, nil
}

// Lacks implements drafts.Restorer.
func (c *Copy) Lacks(d *draft.Draft) bool {
	merged, _, err := c.withDraft(d)
	return err != nil || !slices.EqualFunc(merged, c.Cells, document.Cell.Equal)
}

// Compare implements drafts.Restorer.
func (c *Copy) Compare(d *draft.Draft) ([]string, error) {
	merged, _, err := c.withDraft(d)
	return Differences(c.env, c.Cells, merged), err
}

// Restore implements drafts.Restorer.
func (c *Copy) Restore(d *draft.Draft) error {
	merged, conflicts, err := c.withDraft(d)
	if err == nil {
		maps.Copy(c.Conflicts, conflicts)
		c.Replace(merged)
	}
	return err
}
