package notebook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"omicos/internal/atomicfile"
	"omicos/internal/testenv"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t *testing.T, path string) *Notebook {
	t.Helper()
	n, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func mustSave(t *testing.T, n *Notebook, path string) atomicfile.Stamp {
	t.Helper()
	stamp, err := n.Save(path, atomicfile.StampOf(path))
	if err != nil {
		t.Fatal(err)
	}
	return stamp
}

func withCells(minor, cells string) string {
	return `{"cells":[` + cells + `],"metadata":{},"nbformat":4,"nbformat_minor":` + minor + "}"
}

func TestWhatIsNotStrictJSONOpensAndIsSavedAsStrictJSON(t *testing.T) {
	const cell = `{"cell_type":"raw","id":"a","metadata":{"n":VALUE},"source":"NaN"}`
	for _, c := range []struct{ start, value, saved string }{
		{"\ufeff", "1", "1"},
		{"", `"\ud800 \udc00"`, "\"\ufffd \ufffd\""},
		{"", "[NaN,Infinity,-Infinity]", `["NaN","Infinity","-Infinity"]`},
	} {
		file := func(value string) string { return withCells("5", strings.Replace(cell, "VALUE", value, 1)) }
		got := written(t, mustRead(t, writeFile(t, "a.ipynb", c.start+file(c.value))))
		if sameText(t, c.value, got, file(c.saved)); !json.Valid([]byte(got)) || !utf8.ValidString(got) {
			t.Errorf("%q is not strict JSON", got)
		}
	}
}

func TestIDsAreSavedOnlyFromFormat45(t *testing.T) {
	n := mustRead(t, writeFile(t, "a.ipynb", withCells("4", `{"cell_type":"raw","metadata":{},"source":""}`)))
	n.Cells = append(n.Cells, NewCell("added", Code, "x = 1"))
	if got := written(t, n); n.SavesIDs() || strings.Contains(got, `"id"`) {
		t.Errorf("format 4.4 has IDs: %s", got)
	}
	n.Upgrade()
	testenv.Contains(t, written(t, n), `"id":"added"`, `"id":"`+n.Cells[0].ID+`"`, `"nbformat_minor":5`)
}

func TestRetypingLeavesOnlyTheFieldsOfTheNewKind(t *testing.T) {
	n := mustRead(t, writeFile(t, "a.ipynb", withCells("4",
		`{"attachments":{},"cell_type":"markdown","metadata":{},"source":"a"},{"cell_type":"code","execution_count":1,"metadata":{},"outputs":[{}],"source":"b"}`)))
	n.Cells[0].SetKind(Code)
	n.Cells[1].SetKind(Markdown)
	n.Cells[1].SetResult(2, nil)
	sameText(t, "the file", written(t, n), withCells("4",
		`{"cell_type":"code","execution_count":null,"metadata":{},"outputs":[],"source":"a"},{"cell_type":"markdown","metadata":{},"source":"b"}`))
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	good := withCells("5", "")
	for content, cause := range map[string]string{
		" \n":                                "is empty",
		"a,b\n1,2\n":                         "does not hold a JSON object",
		"<!DOCTYPE html>":                    "is a web page",
		"version https://git-lfs.github.com": "git lfs pull",
		"\xff\xfe{\x00":                      "UTF-16",
		"{\x00\"\x00":                        "line 1 holds a zero byte",
		"{\n\"caf\xe9\"":                     "not UTF-8 text (line 2)",
		"{\n<<<<<<< HEAD\n":                  "merge conflict at line 2",
		"<<<<<<< HEAD\n{":                    "merge conflict at line 1",
		good[:30]:                            "cut short",
		"{\n\"cells\": [],\n}":               "not valid JSON at line",
		good + good:                          "more text after its JSON",
		`{"name":"x"}`:                       "no nbformat version",
		`{"nbformat":2,"worksheets":[]}`:     "format 2",
		`{"nbformat":3,"worksheets":[{"cells":[{"cell_type":"heading"}]}]}`: "format 3",
		`{"nbformat":5,"cells":[]}`:                                         "format 5",
		`{"nbformat":4}`:                                                    "no list of cells",
		`{"cells":{}}`:                                                      "cells are not a list",
		`{"cells":[],"cells":[]}`:                                           "two lists of cells",
		withCells("5", "1"):                                                 "cell 1 is not a JSON object",
		withCells("5", "{}"):                                                "cell 1 has no cell_type",
		withCells("5", `{"cell_type":"code","source":5}`):                   "source of cell 1 is not text",
	} {
		path := writeFile(t, "a.ipynb", content)
		if _, err := Read(path); err == nil || !strings.HasPrefix(err.Error(), path+" ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", content, err, cause)
		}
	}
	for path, cause := range map[string]string{
		t.TempDir():                         "is a directory",
		filepath.Join(t.TempDir(), "a.qmd"): "no such file",
		writeFile(t, "a.R", "a\n# caf\xe9"): "not UTF-8 text (line 2)",
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", path, err, cause)
		}
	}
}
