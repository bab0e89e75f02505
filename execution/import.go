package execution

import (
	"cmp"
	"iter"

	"omicos/kernel"
	"omicos/store"
)

// Import completes the receipt of code that ran outside the host's queues with the text and
// figures in its outputs, which it keeps. put adds the receipt to the history, unless it is there.
func (s *Service) Import(receipt Receipt, outputs iter.Seq[kernel.Output]) (completed Receipt, put func(store.Tx) error, err error) {
	r := &record{Receipt: receipt}
	j := &job{log: outputLog{ledger: s.ledger, id: r.ID}, transcript: NewTranscript()}
	defer j.log.close()
	for output := range outputs {
		j.emit(output)
	}
	if r.Text = j.transcript.Text(); r.State == Failed {
		r.Error = cmp.Or(j.transcript.Traceback(), r.Error)
	}
	if err = s.keepFigures(j, r); err == nil {
		err = j.log.seal(r)
	}
	return r.Receipt, func(tx store.Tx) error {
		if receipts.Has(tx, r.ID) {
			return nil
		}
		return new(*r).put(tx)
	}, err
}
