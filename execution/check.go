package execution

import (
	"os"

	"omicos/store"
)

// Check adds to a report the receipts whose figures, output or environment are missing.
func (s *Service) Check(report *store.Report) {
	// A page at a time, since a long read would hold up a ledger that has to grow.
	for after, more := "", true; more; {
		err := s.ledger.View(func(tx store.Tx) error {
			records, err := receipts.After(tx, after)
			more = len(records) > 0
			pruned := expiryIn(tx).Before
			for _, r := range records {
				after = r.ID
				if _, err := r.whole(tx); err != nil {
					report.Addf("execution %s: %v", r.ID, err)
				}
				for _, artifact := range r.Artifacts {
					if !s.ledger.HasFile(artifact.Path) {
						report.Addf("execution %s: its figure %s is missing", r.ID, artifact.Path)
					}
				}
				if path := storedLog(s.ledger, r).path(); r.LogBytes > 0 && !r.endedBefore(pruned) {
					if info, err := os.Stat(path); err != nil || info.Size() < r.LogBytes {
						report.Addf("execution %s: its output %s is missing or cut short", r.ID, path)
					}
				}
			}
			return err
		})
		if err != nil {
			return // the ledger's own check has named the record
		}
	}
}
