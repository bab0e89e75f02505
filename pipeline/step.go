package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"omicos/internal/filehash"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/pipeline/segment"
)

const idCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

// alone reports whether the step is always a segment of its own.
func (s Step) alone() bool { return s.Notebook != "" || s.Each != "" || s.Language == Bash }

// written lists the files that the step declares it writes.
func (s Step) written() []string {
	files := slices.Clone(s.Outputs)
	if s.Checkpoint != nil {
		files = append(files, slices.DeleteFunc(slices.Clone(s.Checkpoint.Files), func(path string) bool { return slices.Contains(s.Outputs, path) })...)
	}
	return files
}

func (c *checker) step(d *Definition, i int) {
	s, at := &d.Steps[i], fmt.Sprint("/steps/", i)
	if c.subject = fmt.Sprintf("step %d: ", i+1); s.ID == "" || len(s.ID) > 80 || strings.Trim(s.ID, idCharacters) != "" {
		c.fail(at+"/id", "it needs an id of 1 to 80 letters, digits, _ and -")
	} else if slices.ContainsFunc(d.Steps[:i], func(other Step) bool { return other.ID == s.ID }) {
		c.fail(at+"/id", "an earlier step has the id %s too", s.ID)
	}
	c.subject, s.Title = "step "+s.ID+": ", cmp.Or(s.Title, s.ID)
	c.text(at+"/title", s.Title, 1, maxTitle)
	s.Inputs, s.Outputs = c.paths(at+"/inputs", s.Inputs), c.paths(at+"/outputs", s.Outputs)
	s.Language = kernel.Language(strings.ToLower(string(s.Language)))
	c.source(at, s)
	if s.Language = cmp.Or(s.Language, d.Language); !s.Language.HasDriver() && (s.Language != Bash || s.Notebook != "") {
		c.fail(at+"/language", "its language is %q; code can be python, r or bash, and a notebook python or r", s.Language)
	}
	if s.Each != "" {
		c.path(at+"/each", s.Each)
		if _, found := parametersCell(s.Code); s.Notebook != "" && !found && !strings.Contains(s.Code, segment.ParametersName) {
			c.fail(at+"/each", "%s has no cell tagged parameters, so it would do the same for every sample", s.Notebook)
		}
	}
	if err := s.Resources.Check(); err != nil {
		c.fail(at+"/resources", "%v", err)
	}
	if s.Checkpoint == nil {
		return
	}
	at += "/checkpoint"
	s.Checkpoint = &StepCheckpoint{c.paths(at+"/files", s.Checkpoint.Files), s.Checkpoint.RestoreCode}
	if s.alone() {
		c.fail(at, "a notebook, a shell command or a fan-out shares no variables, so it needs no checkpoint; list the files in outputs")
	} else if len(s.Checkpoint.Files) == 0 {
		c.fail(at, "its checkpoint needs at least one path in files")
	}
	c.text(at+"/restoreCode", s.Checkpoint.RestoreCode, 1, maxCode)
}

// source puts what the step runs into its Code.
func (c *checker) source(at string, s *Step) {
	given := slices.DeleteFunc([]string{s.File, s.Notebook, s.Shell}, func(text string) bool { return text == "" })
	written := s.Code
	if len(given) > 1 || len(given) == 0 && written == "" {
		c.fail(at, "it needs exactly one of code, file, notebook and shell")
		return
	}
	switch field := at + map[bool]string{true: "/file", false: "/notebook"}[s.File != ""]; {
	case s.Shell != "":
		s.Code, s.Language, s.Shell = s.Shell, Bash, ""
	case len(given) == 1:
		if c.path(field, given[0]); c.resolve == nil || c.found != nil {
			break
		}
		path, err := c.resolve(given[0])
		if err == nil {
			err = s.read(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			c.fail(field, "there is no %s; paths are relative to the project's root", given[0])
		} else if err != nil {
			c.fail(field, "cannot use %s: %v", given[0], err)
		}
	}
	if written != "" && written != s.Code {
		c.fail(at+"/code", "it needs exactly one of code, file, notebook and shell")
	}
	c.text(at+"/code", s.Code, 1, maxCode)
}

func (s *Step) read(path string) error {
	stamp, err := filehash.StampOf(path)
	if err != nil {
		return err
	}
	if s.Notebook != "" {
		content, err := notebook.Read(path)
		if err != nil {
			return err
		}
		s.Code = segment.NotebookCode(content, segment.SavedNotebook(s.Outputs) != "")
		s.OwnKernel = content.KernelName()
		s.Language, err = content.Language()
		return err
	}
	if stamp.Size > utf8.UTFMax*maxCode {
		return fmt.Errorf("it has over %d characters", maxCode)
	}
	data, err := os.ReadFile(path)
	if err == nil && (!utf8.Valid(data) || slices.Contains(data, 0)) {
		return errors.New("it is not UTF-8 text")
	}
	s.Code = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	switch extension := strings.ToLower(filepath.Ext(s.File)); extension {
	case ".py":
		s.Language = cmp.Or(s.Language, kernel.Python)
	case ".r":
		s.Language = cmp.Or(s.Language, kernel.R)
	case ".sh", ".bash":
		s.Language = cmp.Or(s.Language, Bash)
	case ".ipynb", ".rmd", ".qmd":
		return errors.New("it is a notebook; write notebook = in place of file =")
	}
	return err
}

// files refuses a step that would overwrite what the pipeline starts from.
func (c *checker) files(d Definition, i int) {
	c.subject = "step " + d.Steps[i].ID + ": "
	for _, path := range d.Steps[i].written() {
		if slices.Contains(d.Inputs, path) || slices.Contains(d.Steps[i].Inputs, path) ||
			slices.ContainsFunc(d.Steps, func(s Step) bool { return path == s.Each || path == s.File || path == s.Notebook }) {
			c.fail(fmt.Sprint("/steps/", i, "/outputs"), "%s is an input, so it cannot also be an output or a checkpoint file", path)
		}
	}
}
