package crate

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/secret"
)

const (
	removed = secret.Removed
	// searchedBytes is how much of a text file is searched.
	searchedBytes = 1 << 20
)

// scrubber removes what looks like a secret, and the values of the caller's secret variables.
type scrubber struct {
	values []string
	count  int
}

func newScrubber(environment []string) *scrubber {
	const shortest = 8
	s := &scrubber{}
	for _, variable := range environment {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortest && !filepath.IsAbs(value) && secret.IsName(name) {
			s.values = append(s.values, value)
		}
	}
	return s
}

func (s *scrubber) without(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, removed)
	}
	return secret.Remove(text)
}

func (s *scrubber) scrub(text string) string {
	clean := s.without(text)
	if clean != text {
		s.count++
	}
	return clean
}

// suspects reports whether a file is named like a store of secrets, or begins with text that holds one.
func (s *scrubber) suspects(path string) bool {
	if name := filepath.Base(path); name == ".env" || strings.HasPrefix(name, ".env.") || name == ".Renviron" || secret.IsName(name) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, searchedBytes))
	return !bytes.Contains(start, []byte{0}) && s.without(string(start)) != string(start)
}
