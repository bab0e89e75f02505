package review

import (
	"fmt"
	"io"
	"os"

	"omicos/internal/tomlfile"
)

const largestFile = 4 << 20

// ReadFile reads a record as a person writes it, in TOML, or as JSON. The path - is standard input.
func ReadFile[F any](path string) (form F, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return form, err
		}
		defer func() { _ = file.Close() }()
	}
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if err != nil {
		return form, err
	} else if len(data) > largestFile {
		return form, fmt.Errorf("%s is over 4 MiB, which no record is", path)
	}
	err = tomlfile.Read(path, data, &form)
	return form, err
}
