// Package crate writes trails as an RO-Crate 1.1 that follows the Process Run Crate profile 0.5.
package crate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/jsonx"
	"omicos/provenance"
)

// DefaultLimit is the size above which an input is referenced by its hash.
const DefaultLimit = 10_000_000

// Options say what goes into a crate.
type Options struct {
	// Root is the project's folder, and Folder the crate's, which must not exist.
	Root, Folder string
	// Limit is the size of the largest input that is copied. With none, all are, also from outside the project.
	Limit   int64
	License string
	// Environment has the variables whose secret values must not appear.
	Environment []string
}

// Summary is what was written.
type Summary struct {
	Folder     string      `json:"folder"`
	Steps      int         `json:"steps"`
	Files      int         `json:"files"`
	Bytes      int64       `json:"bytes"`
	Referenced []Reference `json:"referenced"`
	// Scrubbed counts the pieces of code and the parameters from which a secret was removed.
	Scrubbed int                 `json:"scrubbed"`
	Changes  []provenance.Change `json:"changes"`
}

// Reference is a file that is described and not copied.
type Reference struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
	Bytes  int64  `json:"bytes"`
	Reason string `json:"reason"`
}

type crate struct {
	Options
	Summary  Summary
	scrubber *scrubber
	staging  string
	sums     map[string]string
	graph    graph
	// places has the entity of each version of a file.
	places map[[2]string]entity
}

// Write makes the whole crate or nothing. It changes the trails, whose secrets it removes.
func Write(trails []provenance.Trail, options Options) (_ Summary, err error) {
	if _, err := os.Lstat(options.Folder); err == nil {
		return Summary{}, fmt.Errorf("%s exists; remove it, or name another folder with --output", options.Folder)
	}
	c := &crate{Options: options, scrubber: newScrubber(options.Environment), sums: map[string]string{}, places: map[[2]string]entity{}}
	parent, err := os.MkdirTemp(filepath.Dir(filepath.Clean(options.Folder)), ".omicos-save-")
	if err != nil {
		return Summary{}, fmt.Errorf("cannot make %s: %w", options.Folder, errors.Unwrap(err))
	}
	defer func() { err = errors.Join(err, os.RemoveAll(parent)) }()
	c.staging, c.Summary.Folder = filepath.Join(parent, "crate"), options.Folder

	steps := c.gather(trails)
	for _, trail := range trails {
		if _, err := c.file(trail.File, true); err != nil {
			return Summary{}, err
		}
	}
	for i, step := range steps {
		if err := c.action(i+1, step); err != nil {
			return Summary{}, err
		}
	}
	c.Summary.Steps, c.Summary.Scrubbed = len(steps), c.scrubber.count
	if err := c.describe(trails); err != nil {
		return Summary{}, err
	}
	return c.Summary, os.Rename(c.staging, options.Folder)
}

// gather returns each step once, in the order in which they ended.
func (c *crate) gather(trails []provenance.Trail) (steps []*provenance.Step) {
	first := map[string]*provenance.Step{}
	for _, trail := range trails {
		for _, step := range trail.Steps {
			if known := first[step.ID]; known != nil {
				step.Code, step.Parameters = known.Code, known.Parameters
				continue
			}
			step.Code, first[step.ID], steps = c.scrubber.scrub(step.Code), step, append(steps, step)
			var parameters any
			if jsonx.Unmarshal(step.Parameters, &parameters) == nil {
				before := c.scrubber.count
				if parameters = c.scrubValue("", parameters); c.scrubber.count > before {
					step.Parameters = jsonx.Raw(parameters)
				}
			}
		}
		for _, change := range trail.Changes {
			if !slices.ContainsFunc(c.Summary.Changes, func(other provenance.Change) bool { return other.Path == change.Path }) {
				c.Summary.Changes = append(c.Summary.Changes, change)
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b *provenance.Step) int { return a.EndedAt.Compare(b.EndedAt) })
	return steps
}

func (c *crate) scrubValue(name string, value any) any {
	switch value := value.(type) {
	case string:
		if named := name + ` = "value"`; c.scrubber.scrub(named) != named {
			return removed
		}
		return c.scrubber.scrub(value)
	case []any:
		for i := range value {
			value[i] = c.scrubValue(name, value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = c.scrubValue(key, value[key])
		}
	}
	return value
}

// whyNot says why a file is not to be copied, or nothing.
func (c *crate) whyNot(file *provenance.File, asked bool) string {
	there := file.Status == provenance.Unchanged || asked && file.SHA256 != "" && file.Status != provenance.Missing
	switch path := file.Path.In(c.Root); {
	case !there && file.Status == provenance.Missing:
		return "it is missing"
	case file.Status == provenance.Temporary:
		return "it was a temporary file"
	case !there:
		return "the file is no longer this version"
	case c.scrubber.suspects(path):
		return "it may hold a secret"
	case asked || c.Limit == 0:
		return ""
	case file.Bytes > c.Limit:
		return "it is over " + human.Bytes(c.Limit)
	case filepath.IsAbs(string(cmp.Or(file.Target, file.Path))):
		return "it is outside the project"
	}
	return ""
}

// copyIn returns a file's name in the crate.
func (c *crate) copyIn(file *provenance.File) (string, error) {
	// sha256sum and URIs would each need these escaped.
	name := strings.Map(func(r rune) rune {
		if r < ' ' || r == '\\' || r == '\uFFFD' {
			return '_'
		}
		return r
	}, string(file.Path))
	if filepath.IsLocal(name) {
		name = "files/" + name
	} else {
		name = fmt.Sprintf("outside/%.8s/%s", file.SHA256, filepath.Base(name))
	}
	if known, taken := c.sums[name]; known == file.SHA256 {
		return name, nil
	} else if taken {
		name += fmt.Sprintf(".%.8s", file.SHA256)
	}
	source, err := os.Open(file.Path.In(c.Root))
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	if err := c.put(name, source); err != nil {
		return "", err
	} else if c.sums[name] != file.SHA256 {
		return "", fmt.Errorf("%s changed while it was being bundled; try again once nothing writes to it", file.Path)
	}
	c.Summary.Files, c.Summary.Bytes = c.Summary.Files+1, c.Summary.Bytes+file.Bytes
	return name, nil
}

func (c *crate) put(name string, content io.Reader) error {
	path := filepath.Join(c.staging, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), content)
	c.sums[name] = hex.EncodeToString(hash.Sum(nil))
	return errors.Join(err, file.Close())
}
