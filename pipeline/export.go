package pipeline

import (
	"context"
	"errors"
	"io"

	"omicos/internal/op"
)

// ExportScope is what an export says of itself.
const ExportScope = "The definition, the run and its journal, with code, parameters and paths unredacted. " +
	"Datasets, images and full receipts are left out: this is not a replayable bundle."

// Exported describes a written export.
type Exported struct {
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Export writes a run at exactly that revision. A stale one fails before any byte is written.
func Export(context.Context, op.Client, string, int, io.Writer) (Exported, error) {
	return Exported{}, errors.ErrUnsupported
}
