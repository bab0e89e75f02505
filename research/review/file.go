package review

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/BurntSushi/toml"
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
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return Decode[F](path, string(data))
	}
	found, err := toml.Decode(string(data), &form)
	if err != nil {
		return form, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	} else if unknown := found.Undecoded(); len(unknown) > 0 {
		return form, fmt.Errorf("%s: %q is not a field here; check its spelling, and the table that it is under", path, unknown[0].String())
	}
	return form, nil
}
