package records

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

func TestSearchReadsOtherProjectsAndChangesNothing(t *testing.T) {
	p := project(t)
	run(p, "print('线粒体 Ratio')")
	p.Must("memory", "add", "线粒体 ratio is high", "--confirm")
	p.Must("memory", "add", "线粒体 only proposed")
	p.Must("memory", "add", "线粒体 in a session", "--session", "scientist", "--confirm")
	p.Write("deep/qc.ipynb", `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [{"cell_type": "markdown", "metadata": {}, "source": "\u7ebf\u7c92\u4f53 RATIO"}]}`)
	p.Must("call", "research_init", `{"question": "Is the 线粒体 ratio a batch effect?"}`)
	elsewhere := t.TempDir()
	all := []string{"-C", elsewhere, "search", "--all", "线粒体"}

	whileOpen := p.Must(all...)
	testenv.Contains(t, whileOpen, p.Dir, "ratio is high", "deep/qc.ipynb, cell 1", "print(", "a batch effect")
	lacks(t, whileOpen, "only proposed", "in a session")
	testenv.Contains(t, p.Must(append(all, "--private")...), "only proposed", "in a session")

	testenv.Contains(t, p.Must("search", "absent", "--kind", "memory,execution,notebook"), "Nothing found among 5 ")

	var page struct {
		Hits []saved
		Next string
	}
	paged := []string{"search", "线粒体", "--kind", "memory", "-n", "2", "--private", "--json"}
	p.JSON(&page, paged...)
	p.Fails(1, []string{"another search"}, "search", "线粒体", "--kind", "memory", "--before", page.Next)
	if p.JSON(&page, append(paged, "--before", page.Next)...); len(page.Hits) != 1 {
		t.Errorf("the second page has %v", page.Hits)
	}

	p.Must("stop")
	ledger, _ := filepath.Glob(p.Path(".omicos-lab/*/ledger.db"))
	before, _ := os.ReadFile(ledger[0])
	if closed := p.Must(all...); closed != whileOpen {
		t.Errorf("with no host:\n%s\nand with one:\n%s", closed, whileOpen)
	}
	after, _ := os.ReadFile(ledger[0])
	if left, _ := os.ReadDir(elsewhere); len(left) > 0 || string(before) != string(after) || !strings.Contains(p.Run("status").String(), "not running") {
		t.Errorf("the search left %v, changed the ledger or started a host", left)
	}
}

func TestAHostSearchesThroughAnother(t *testing.T) {
	p := project(t)
	other, gone := t.TempDir(), t.TempDir()
	run(p, "'keeps this host'")
	p.Must("memory", "add", "Ångström here", "--confirm")
	for _, folder := range []string{other, gone} {
		p.Must("-C", folder, "memory", "add", "ångström there", "--confirm")
	}
	p.Must("-C", gone, "stop")
	_ = os.RemoveAll(gone)
	found := p.Run("-C", other, "search", "-a", "ÅNGSTRÖM")
	p.Must("-C", other, "stop")
	found.Expect(t, 0, "moved or deleted")
	testenv.Contains(t, found.Stdout, "Ångström here", "ångström there")
	if _, err := os.Stat(gone); err == nil {
		t.Error("the deleted project was made again")
	}
}
