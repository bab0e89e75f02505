// Package filecopy copies a file's content, neither atomically nor durably.
package filecopy

import (
	"errors"
	"io"
	"os"
)

// Copy creates or replaces to. It leaves that alone if from cannot be opened.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
