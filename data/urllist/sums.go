package urllist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"omicos/data/imports"
)

// entry is a line of a file of sums.
type entry struct {
	path string
	row
}

// AddSums gives files their sums from the output of md5sum or sha256sum, in GNU's form or BSD's,
// or from a table of names and sums. It returns the names of the files that are left without one.
func AddSums(files []imports.Request, source io.Reader) (without []string, err error) {
	byName, err := readSums(source)
	if err != nil {
		return nil, err
	}
	matched := false
	for i := range files {
		file, from := &files[i], files[i].Source
		if link, err := url.Parse(file.URL); err == nil && file.URL != "" {
			from = link.Path
		}
		entries := slices.Concat(byName[path.Base(from)], byName[file.Name])
		// A name that recurs in several folders is told apart by its path.
		if exact := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !strings.HasSuffix("/"+from, "/"+e.path) }); len(exact) > 0 {
			entries = exact
		} else if entries == nil && len(files) == 1 {
			entries = byName["."]
		}
		for _, e := range entries {
			if matched = true; !agree(&file.ExpectedMD5, e.md5s) || !agree(&file.ExpectedSHA256, e.sha256s) {
				return nil, fmt.Errorf("there are different sums for %s", path.Base(from))
			}
		}
		if file.ExpectedMD5+file.ExpectedSHA256 == "" {
			without = append(without, cmp.Or(file.Name, path.Base(from)))
		}
	}
	if !matched {
		return nil, errors.New("it has no MD5 or SHA-256 sum for any of these files; check that the names are the same")
	}
	return without, nil
}

func agree(expected *string, sums []string) bool {
	for _, sum := range sums {
		if *expected = cmp.Or(*expected, sum); !strings.EqualFold(*expected, sum) {
			return false
		}
	}
	return true
}

// readSums files a sum that has no name, or that of standard input, under ".".
func readSums(source io.Reader) (map[string][]entry, error) {
	lines, err := readLines(source)
	byName := map[string][]entry{}
	for i, line := range lines {
		var e entry
		// md5sum marks a line whose name has escapes with a backslash.
		line = strings.TrimPrefix(strings.TrimSpace(line), `\`)
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;\"=", r) }) {
			if looksLikeSum(word) && !strings.HasPrefix(line, "#") {
				if err := e.addSum(word); err != nil {
					return nil, fmt.Errorf("line %d: %w", i+1, err)
				}
				line = strings.Replace(line, word, "", 1)
			}
		}
		if e.md5s == nil && e.sha256s == nil {
			continue
		}
		if label, rest, found := strings.Cut(line, "("); found && slices.Contains([]string{"MD5", "SHA256", "SHA2-256"}, strings.TrimSpace(label)) {
			line = strings.TrimSuffix(strings.TrimRight(rest, " ="), ")")
		}
		// The name may be all of the rest, or any field of it.
		for _, name := range append(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\t,;", r) }), line) {
			if e.path = path.Clean(strings.ReplaceAll(strings.Trim(name, " \t,;\"*"), `\`, "/")); e.path == "-" {
				e.path = "."
			}
			if e.path != "." || name == line {
				byName[path.Base(e.path)] = append(byName[path.Base(e.path)], e)
			}
		}
	}
	return byName, err
}
