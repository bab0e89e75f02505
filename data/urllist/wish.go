package urllist

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"omicos/data/imports"
	"omicos/internal/human"
)

// Wish is an import as a person puts it, on the command line or in a form.
type Wish struct {
	// Paths are absolute, or imports.Stdin.
	Paths []string
	// Link is one URL, or else the path of a list of them, or imports.Stdin for a list.
	Link string
	// Shared holds the origins and, for a single file, its name, size and sums.
	Shared imports.Request
	// Sums is the path of a file of sums.
	Sums string
}

// FromList reports whether the files come from a list.
func (w Wish) FromList() bool { return w.Link != "" && !IsLink(w.Link) }

// Requests reads the files that a wish names. The notes tell what was left out or will go unchecked.
func (w Wish) Requests() (files []imports.Request, notes []string, err error) {
	for _, path := range w.Paths {
		files = append(files, imports.Request{Source: path})
	}
	if w.FromList() {
		var list List
		err := reading(w.Link, func(source io.Reader) (err error) { list, err = Read(source); return err })
		if err != nil {
			return nil, nil, err
		}
		if list.PassedOver != nil {
			notes = append(notes, fmt.Sprintf("addresses under %s are not fetched; a column of files needs url in its name, and whole URLs", strings.Join(list.PassedOver, " and ")))
		}
		if files = list.Files; list.Skipped != nil {
			notes = append(notes, fmt.Sprintf("the list has %s without a URL; the first is line %d", human.Count(len(list.Skipped), "line"), list.Skipped[0]))
		}
	} else if w.Link != "" {
		files = append(files, imports.Request{URL: Secure(w.Link)})
	}
	single := w.Shared.Name+w.Shared.ExpectedMD5+w.Shared.ExpectedSHA256 != "" || w.Shared.ExpectedBytes != nil
	if single && (len(files) > 1 || w.FromList()) {
		return nil, nil, errors.New("a name, a size or a single sum is for one file; for several, give a file of sums")
	}
	for i, file := range files {
		if files[i].AllowedOrigins = w.Shared.AllowedOrigins; single {
			files[i] = w.Shared
			files[i].Source, files[i].URL = file.Source, file.URL
		}
	}
	if w.Sums == "" {
		return files, notes, nil
	}
	return files, notes, reading(w.Sums, func(source io.Reader) error {
		without, err := AddSums(files, source)
		if without != nil {
			notes = append(notes, fmt.Sprintf("there is no sum for %s, such as %s", human.Count(len(without), "file"), without[0]))
		}
		return err
	})
}

func reading(path string, read func(io.Reader) error) (err error) {
	file := os.Stdin
	if path != imports.Stdin {
		if file, err = os.Open(path); err != nil {
			// It may be a mistyped signed link.
			shown, _, _ := strings.Cut(path, "?")
			return fmt.Errorf("cannot read %s: %w; give a file, or a URL that begins with https://", shown, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
	}
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	return nil
}
