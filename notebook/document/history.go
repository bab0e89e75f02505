package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"omicos/execution"
	"omicos/internal/atomicfile"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
)

// ExportHistory writes all executions of one language, oldest first, as a new
// notebook at path, or to standard output for "-". It holds one page at a time.
func ExportHistory(ctx context.Context, client op.Client, language kernel.Language, path string) error {
	write := func(w io.Writer) error {
		var failure error
		err := notebook.New(language).WriteCells(w, func(yield func(notebook.Cell) bool) {
			failure = eachPastCell(ctx, client, language, yield)
		})
		return errors.Join(err, failure)
	}
	if path == "-" {
		return write(os.Stdout)
	}
	if atomicfile.StampOf(path) != noFile {
		return fmt.Errorf("%s exists already; choose another name", path)
	}
	_, err := atomicfile.Write(path, atomicfile.Options{Expect: &noFile}, write)
	return err
}

func eachPastCell(ctx context.Context, client op.Client, language kernel.Language, yield func(notebook.Cell) bool) error {
	for at := (execution.ChronicleInput{Language: language}); ; {
		page, err := execution.OpChronicle.Call(ctx, client, at)
		if err != nil || page.Next == "" {
			return err
		}
		for _, receipt := range page.Items {
			cell := notebook.NewCell(receipt.ID, notebook.Code, receipt.Code)
			cell.SetMetadata(cell.Metadata().With(metadataKey, RunRecord(&receipt)))
			if !receipt.State.Active() {
				outputs := kernel.Collector{Overflow: execution.OverflowNote(receipt.ID)}
				if _, err := execution.Follow(ctx, client, receipt.ID, outputs.Add, func(string) {}); err != nil {
					return err
				}
				cell.SetResult(receipt.Count, outputs.Outputs())
			}
			if !yield(cell) {
				return nil
			}
		}
		at.After = page.Next
	}
}
