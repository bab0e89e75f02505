package store

import (
	"bytes"
	"os"

	"omicos/internal/filehash"
	"omicos/internal/jsonx"
)

// A seal says that a large ledger has not been touched since it was closed, which spares
// each host from reading all of it, perhaps over a network. Check does not trust one.
const (
	sealSuffix = "-seal"
	sealFrom   = 32 << 20
)

// sealOf is nil for a ledger that is quick to survey.
func sealOf(path string) []byte {
	if stamp, _ := filehash.StampOf(path); stamp.Size >= sealFrom {
		return jsonx.Raw([]any{currentFormat(), stamp})
	}
	return nil
}

func writeSeal(path string) {
	if seal := sealOf(path); seal != nil {
		_ = os.WriteFile(path+sealSuffix, seal, 0o600)
	}
}

// verifyUnlessSealed still reads the two headers, since bbolt would pass over a damaged one.
func verifyUnlessSealed(file *os.File) error {
	written, _ := os.ReadFile(file.Name() + sealSuffix)
	if len(written) > 0 && bytes.Equal(written, sealOf(file.Name())) {
		head := make([]byte, 2*os.Getpagesize())
		if _, err := file.ReadAt(head, 0); err == nil && metaAt(head, 0) != nil && metaAt(head, len(head)/2) != nil {
			return nil
		}
	}
	return verify(file)
}
