package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/internal/jsonx"
	"omicos/internal/safepath"
	"omicos/kernel"
	"omicos/research/method"
	"omicos/store"
)

// The limits of a definition, in characters unless they are of bytes.
const (
	executorVersion    = 1
	maxDefinitionBytes = 2_000_000
	maxParameterBytes  = 100_000
	maxSteps           = 100
	maxPaths           = 100
	maxPath            = 2000
	maxCode            = 200_000
	maxTitle           = 200
	maxReferences      = 50
	maxReferenceText   = 50_000
)

// mistake is what is wrong with a definition, and where.
type mistake struct {
	at   jsontext.Pointer
	what string
}

func (m *mistake) Error() string { return m.what }

// checker keeps the first mistake that it finds.
type checker struct {
	// resolve gives the real path of a script or a notebook. It is nil if they have been read already.
	resolve func(string) (string, error)
	// subject starts each message.
	subject string
	found   *mistake
}

func (c *checker) fail(at, format string, args ...any) {
	if c.found == nil {
		c.found = &mistake{jsontext.Pointer(at), c.subject + fmt.Sprintf(format, args...)}
	}
}

func (c *checker) text(at, text string, least, most int) {
	name := jsontext.Pointer(at).LastToken()
	if least > 0 && strings.TrimSpace(text) == "" {
		c.fail(at, "%s is missing or empty", name)
	} else if utf8.RuneCountInString(text) > most {
		c.fail(at, "%s has over %d characters", name, most)
	}
}

func (c *checker) path(at, path string) {
	parts := strings.Split(path, "/")
	switch err := safepath.Check(path); {
	case utf8.RuneCountInString(path) > maxPath:
		c.fail(at, "a path has over %d characters", maxPath)
	case strings.HasPrefix(path, "/"):
		c.fail(at, "%q must be relative to the project; link to data that lies elsewhere", path)
	case err != nil:
		c.fail(at, "%v", err)
	case slices.Contains(parts, "") || slices.Contains(parts, "."):
		c.fail(at, "%q must name a file, with no empty or . part, as in data/counts.csv", path)
	}
}

// paths returns a list without its repeats.
func (c *checker) paths(at string, paths []string) []string {
	kept := []string{}
	if len(paths) > maxPaths {
		c.fail(at, "%s has over %d paths", jsontext.Pointer(at).LastToken(), maxPaths)
		return kept
	}
	for _, path := range paths {
		if c.path(at, path); !slices.Contains(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

func (d Definition) hash() (id string, size int) {
	d.ID = ""
	canonical, _ := jsonx.Canonical(d)
	return store.Hash(canonical), len(canonical)
}

// normalize checks a definition, reads its scripts and notebooks into it, and gives it its ID. Its error is a *mistake.
func normalize(d Definition, resolve func(string) (string, error)) (Definition, error) {
	c := &checker{resolve: resolve}
	if id, _ := d.hash(); id == d.ID {
		c.resolve = nil
	}
	if d.ExecutorVersion = cmp.Or(d.ExecutorVersion, executorVersion); d.ExecutorVersion != executorVersion {
		c.fail("/executorVersion", "executorVersion is %d, and this omicos runs only %d", d.ExecutorVersion, executorVersion)
	}
	c.text("/title", d.Title, 1, maxTitle)
	if d.Language = kernel.Language(strings.ToLower(string(cmp.Or(d.Language, kernel.Python)))); !d.Language.HasDriver() {
		c.fail("/language", "language is %q; it must be python or r", d.Language)
	}
	if kind := d.Parameters.Kind(); kind == 0 || kind == 'n' {
		d.Parameters = jsontext.Value("{}")
	}
	if d.Parameters, _ = jsonx.Canonical(d.Parameters); d.Parameters.Kind() != '{' || len(d.Parameters) > maxParameterBytes {
		c.fail("/parameters", "parameters must be a table of names and values, of at most 100 KB")
	}
	d.arrange()
	if err := d.Resources.Check(); err != nil {
		c.fail("/resources", "%v", err)
	}
	if d.Observe != nil && *d.Observe {
		d.Observe = nil
	}
	d.Inputs, d.References = c.paths("/inputs", d.Inputs), c.references(d.References)
	if len(d.Methods) > maxReferences || slices.ContainsFunc(d.Methods, func(name string) bool { return !strings.Contains(name, "@") }) {
		c.fail("/methods", "methods names up to %d of them, each with its version, as in qc@1.0.0", maxReferences)
	}
	if len(d.Steps) == 0 || len(d.Steps) > maxSteps {
		c.fail("/steps", "a pipeline has 1 to %d steps, and this has %d", maxSteps, len(d.Steps))
		return d, c.found
	}
	d.Steps = slices.Clone(d.Steps)
	for i := range d.Steps {
		c.step(&d, i)
	}
	for i := range d.Steps {
		c.files(d, i)
	}
	c.subject = ""
	var size int
	if d.ID, size = d.hash(); size > maxDefinitionBytes {
		c.fail("", "the definition is over 2 MB")
	}
	if c.found != nil {
		return d, c.found
	}
	return d, nil
}

func (c *checker) references(references []Reference) []Reference {
	if len(references) > maxReferences {
		c.fail("/references", "there are over %d references", maxReferences)
	}
	references = append([]Reference{}, references...)
	for i, reference := range references {
		at := fmt.Sprint("/references/", i)
		c.text(at+"/id", reference.ID, 1, maxTitle)
		c.text(at+"/version", reference.Version, 0, maxTitle)
		c.text(at+"/text", reference.Text, 0, maxReferenceText)
		references[i].SHA256 = store.Hash([]byte(reference.Text))
		if reference.SHA256 != "" && !strings.EqualFold(reference.SHA256, references[i].SHA256) {
			c.fail(at+"/sha256", "the sha256 of the reference %s is not that of its text", reference.ID)
		}
		if method.IsPin(reference.ID) && reference.ID != method.PinPrefix+references[i].SHA256 {
			c.fail(at+"/id", "the reference %q pins a method, so it must be %s and the SHA-256 of its text; methods = [\"KEY@VERSION\"] writes one for you", reference.ID, method.PinPrefix)
		}
	}
	return references
}
