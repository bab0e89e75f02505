package imports

import (
	"omicos/internal/atomicfile"
	"omicos/store"
)

// Published is a completed import, with the state in which it left its file.
type Published struct {
	ID string
	Facts
	Stamp atomicfile.Stamp
}

// AllPublished lists them, the newest first.
func AllPublished(tx store.Tx) (all []Published, err error) {
	page, err := records.Page(tx, store.Query[*record]{Limit: -1, Keep: func(r *record) bool { return r.State == Completed }})
	for _, r := range page.Items {
		all = append(all, Published{r.ID, r.Facts, r.TargetStamp})
	}
	return all, err
}
