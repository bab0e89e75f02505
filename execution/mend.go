package execution

import (
	"cmp"

	"omicos/store"
)

// Mend brings the receipts of a salvaged ledger into step with what is left of it.
func Mend(tx store.Tx) error {
	listed, err := unfinished.Page(tx, store.Query[*store.Header]{Limit: -1})
	for _, entry := range listed.Items {
		err = cmp.Or(err, unfinished.Delete(tx, entry.ID))
	}
	return cmp.Or(err, eachReceipt(tx, func(r *record) error {
		if !r.State.Active() {
			return nil
		}
		return unfinished.Put(tx, &store.Header{ID: r.ID}) // the next host ends it, with its output
	}))
}

// eachReceipt visits them from the first.
func eachReceipt(tx store.Tx, visit func(*record) error) error {
	for after := ""; ; {
		records, err := receipts.After(tx, after)
		for _, r := range records {
			after, err = r.ID, cmp.Or(err, visit(r))
		}
		if err != nil || len(records) == 0 {
			return err
		}
	}
}
