package kinds

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/notebook/run"
	"omicos/research/evidence"
	"omicos/store"
)

func (s Service) readNotebook(call op.Call, path string) (*notebook.Notebook, error) {
	resolved, err := safepath.New(s.host.Project, call.Settings.Data).Resolve(path)
	if err != nil {
		return nil, err
	}
	n, err := notebook.Read(resolved)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, op.Errorf(op.NotFound, "there is no notebook %q in the project", path)
	}
	return n, err
}

func (s Service) notebook(call op.Call, source evidence.Source) (evidence.Found, error) {
	path := strings.TrimPrefix(source.ID, s.host.Project.Root+"/")
	if !notebook.Supported(path) {
		known, _ := evidence.Ask(call, s.host.Registry, document.OpRecent, op.None{})
		for _, heading := range known {
			if strings.HasPrefix(heading.ID, source.ID) {
				path = heading.Path
			}
		}
	}
	n, err := s.readNotebook(call, path)
	if err != nil {
		return evidence.Found{}, err
	}
	var cells [][2]string
	for _, cell := range n.Cells {
		cells = append(cells, [2]string{string(cell.Kind()), cell.Source()})
	}
	path = filepath.Clean(path)
	return evidence.Found{
		Source: evidence.Source{Kind: evidence.Notebook, ID: path}, Title: filepath.Base(path), Scope: "the text of the notebook's cells, not their outputs",
		Data: map[string]any{"path": path, "cells": len(cells), "cellsSha256": store.Hash(jsonx.Raw(cells))},
	}, nil
}

func (s Service) latestRuns(call op.Call, path string) ([]string, error) {
	n, err := s.readNotebook(call, path)
	if err != nil {
		return nil, err
	}
	var code []string
	for _, cell := range n.Cells {
		if cell.Runnable() {
			code = append(code, cell.Source())
		}
	}
	own := []string{store.Member("kernel", path), store.Member("kernel", "run "+path)}
	if headless := run.RecordOf(n).ID; headless != "" {
		own = append(own, store.Member("kernelGeneration", headless))
	}
	ids, err := s.host.Executions.LatestOf(code, own...)
	if language, _ := n.Language(); len(ids) == 0 && err == nil { // it may share the project's kernel
		return s.host.Executions.LatestOf(code, store.Member("kernel", language))
	}
	return ids, err
}
