package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/pipeline/segment"
)

func (s *Service) path(relative string) string { return filepath.Join(s.host.Project.Root, relative) }

// shown takes the project's root out of the paths in a text.
func (s *Service) shown(text string) string {
	return strings.Replace(text, s.host.Project.Root+"/", "", 1)
}

// resolver binds an agent to the project and the data roots. The owner's links may lead anywhere but to omicos's own state.
func (s *Service) resolver(caller *op.Caller) func(string) (string, error) {
	scope := safepath.New(s.host.Project, caller.Settings.Data)
	if caller.Role != op.Owner {
		return scope.Resolve
	}
	return func(path string) (string, error) {
		resolved, err := safepath.Real(s.path(path))
		if err == nil && scope.Private(resolved) {
			err = op.Errorf(op.Denied, "%q leads into omicos's own state", path)
		}
		return resolved, err
	}
}

func (s *Service) normalize(caller *op.Caller, d Definition) (Definition, error) {
	d, err := normalize(d, s.resolver(caller))
	if err != nil {
		return d, op.Errorf(op.Invalid, "%v", err)
	}
	return s.pinMethods(d)
}

func (s *Service) layOut(caller *op.Caller, d Definition, options Options) (*layout, sheets, error) {
	rows, err := readSheets(d, s.resolver(caller))
	if err == nil {
		err = d.refuseLostValues(rows)
	}
	if err != nil {
		return nil, nil, err
	}
	l, err := newLayout(d, options, rows)
	return l, rows, err
}

// checkPresent finds a missing input before hours are spent on the steps ahead of it.
func (s *Service) checkPresent(l *layout) error {
	made, wanted := map[string]bool{}, slices.Clone(l.inputs)
	for task := range l.tasks {
		wanted = append(wanted, slices.DeleteFunc(slices.Clone(task.Inputs), func(path string) bool { return made[path] })...)
		for _, path := range task.Files {
			made[path] = true
		}
	}
	for _, path := range wanted {
		if _, err := os.Stat(s.path(path)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the input %s is missing, and no earlier step declares it as an output", path)
		}
	}
	return nil
}

func (s *Service) pinInputs(ctx context.Context, l *layout) ([]Pin, error) {
	pins, err := segment.PinAll(ctx, s.hashes, s.host.Project.Root, "input", l.inputs)
	return plainPins(pins), err
}

func plainPins(pins []segment.Pin) (plain []Pin) {
	for _, pin := range pins {
		plain = append(plain, Pin{pin.Path, pin.Size, pin.SHA256})
	}
	return plain
}

// changed says how the first of some files differs from its pin, or is empty.
func (s *Service) changed(ctx context.Context, pins ...Pin) string {
	for _, pin := range pins {
		info, err := os.Stat(s.path(pin.Path))
		if err != nil {
			return pin.Path + " is gone"
		} else if info.Size() != pin.Bytes {
			return pin.Path + " has changed"
		}
		if entry, _ := s.hashes.Sum(ctx, s.path(pin.Path)); entry.SHA256 != pin.SHA256 {
			return pin.Path + " has changed"
		}
	}
	return ""
}

func (s *Service) saveHashes() {
	if err := s.hashes.Save(); err != nil {
		log.Print(err) // the files are only read again
	}
}
