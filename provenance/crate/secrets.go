package crate

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	removed = "REMOVED"
	// Not any key: scanpy has key_added and batch_key.
	secretName = `(?i:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|license|account)[_.-]?key|credentials?|authorization)`
	// searchedBytes is how much of a text file is searched.
	searchedBytes = 1 << 20
)

type rule struct {
	pattern *regexp.Regexp
	with    string
}

var rules = sync.OnceValue(func() (all []rule) {
	for _, r := range [][2]string{
		{`(://)[^/\s'"@]+@`, "${1}" + removed + "@"},
		// A query may be an accession, and goes only if it has a signature's name or length.
		{`(://[^\s'"?<>]+\?)[^\s'"<>]*(?:(?i:sig|signature|token|key|keyid|secret|credential|password|auth)=|=[\w%.~+/-]{20})[^\s'"<>\\]*`, "${1}" + removed},
		{`((?i:bearer|basic) )[\w.~+/=-]*\d[\w.~+/=-]{8,}`, "${1}" + removed},
		{`(` + secretName + `(?:_\w+)?['"]?\]?(?:\s*:\s*str)?\s*(?:=|:|<-)\s*[rbf]?)(?:"[^"\n]+"|'[^'\n]+')`, `${1}"` + removed + `"`},
		{`(` + secretName + `(?:_\w+)?=|--[\w-]*` + secretName + ` |(?m:^\s*\w*)` + secretName + `: )[^\s'"()\[\],;]{4,}(\s|$|['";])`, "${1}" + removed + "${2}"},
		{`(\b(?:curl|wget)\b[^\n]*\s(?:-u|--user)[ =]['"]?)[^\s'"]+`, "${1}" + removed},
		{`\b(?:sk-[\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,}\.[\w-]+\.[\w-]+)`, removed},
		{`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`, removed},
	} {
		all = append(all, rule{regexp.MustCompile(r[0]), r[1]})
	}
	return all
})

var secretNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(secretName + `|(?i:[_.]key$|\.pem$|^id_[a-z0-9]+$)`) })

// scrubber removes what looks like a secret, and the values of the caller's secret variables.
type scrubber struct {
	values []string
	count  int
}

func newScrubber(environment []string) *scrubber {
	const shortest = 8
	s := &scrubber{}
	for _, variable := range environment {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortest && !filepath.IsAbs(value) && secretNames().MatchString(name) {
			s.values = append(s.values, value)
		}
	}
	return s
}

func (s *scrubber) without(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, removed)
	}
	// The patterns are slow, and a table of numbers or genes has none of these.
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(strings.Fields("://  bearer basic token secret pass key credential authorization curl wget sk- ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat- hf_ xox akia asia aiza eyj"),
		func(sign string) bool { return strings.Contains(lower, sign) }) {
		return text
	}
	for _, r := range rules() {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return text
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
	if name := filepath.Base(path); name == ".env" || strings.HasPrefix(name, ".env.") || name == ".Renviron" || secretNames().MatchString(name) {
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
