package notebooks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omicos/kernel"
	"omicos/notebook"
	"omicos/notebook/document"
	"omicos/ui/cells"
	"omicos/ui/console"
	"omicos/ui/dialog"
	"omicos/ui/pane"
	"omicos/ui/walk"
)

// open shows a notebook. With a language, it makes the file if there is none.
func (p *Pane) open(path string, create kernel.Language, then ...func()) {
	p.opening++
	pane.Call(p.env, document.OpOpen, document.OpenInput{Path: path, Create: create != "", Language: create}, func(view document.View, err error) {
		if p.opening--; err != nil {
			p.env.Fail(err)
			return
		}
		p.focus = inNotebook
		if p.current = slices.IndexFunc(p.tabs, func(t tab) bool { return t.Heading.ID == view.ID }); p.current < 0 {
			opened := cells.Open(p.env, view, &p.clipboard)
			p.tabs, p.current = append(p.tabs, tab{opened, console.New(p.env, opened.Copy)}), len(p.tabs)
		}
		for _, next := range then {
			next()
		}
	})
}

func withExtension(name string) string {
	if notebook.Supported(name) {
		return name
	}
	return name + ".ipynb"
}

func (p *Pane) askLanguage() {
	p.chooseLanguage(p.env.T("Which language is it in?"), func(language kernel.Language) { p.askName(language) })
}

func (p *Pane) chooseLanguage(question string, then func(kernel.Language)) {
	dialog.Choose(p.env, p.env.T("New notebook"), question,
		dialog.Option{Key: "p", Label: "Python", Run: func() { then(kernel.Python) }},
		dialog.Option{Key: "r", Label: "R", Run: func() { then(kernel.R) }},
	)
}

// openOrCreate asks before it makes a file, since the name may be a slip.
func (p *Pane) openOrCreate(path string) {
	absolute := p.env.Path(path)
	p.opening++
	pane.Go(p.env, func() (fs.FileInfo, error) { return os.Lstat(absolute) }, func(_ fs.FileInfo, err error) {
		if p.opening--; !os.IsNotExist(err) {
			p.open(path, "")
			return
		}
		path = withExtension(path)
		p.chooseLanguage(p.env.T("%s does not exist yet. Which language is it in?", filepath.Base(path)), func(language kernel.Language) { p.open(path, language) })
	})
}

func (p *Pane) askName(language kernel.Language, then ...func()) {
	root := p.env.Root
	pane.Go(p.env, func() (string, error) {
		name := "untitled.ipynb"
		for number := 2; ; number++ {
			if _, err := os.Lstat(filepath.Join(root, name)); err != nil {
				return name, nil
			}
			name = fmt.Sprintf("untitled-%d.ipynb", number)
		}
	}, pane.Shown(p.env, func(free string) {
		dialog.Prompt(p.env, p.env.T("New notebook"), p.env.T("The path is taken from the project's folder."), free, func(name string) {
			if name != "" {
				p.open(withExtension(name), language, then...)
			}
		})
	}))
}

func (p *Pane) saveAs() {
	from := p.tab()
	extension := filepath.Ext(from.Name())
	suggestion := strings.TrimSuffix(from.Name(), extension) + "-copy" + extension
	dialog.Prompt(p.env, p.env.T("Save a copy"), p.env.T("The path is taken from the project's folder."), suggestion, func(name string) {
		pane.Ask(p.env, document.OpCopy, document.CopyInput{ID: from.Heading.ID, Path: withExtension(name), Cells: from.Cells}, func(made document.Heading) {
			p.open(made.Path, "")
			p.env.Say("Saved %s.", made.Path)
		})
	})
}

func (p *Pane) pickFile() {
	picker, root := dialog.Pick(p.env, p.env.T("Open a notebook"), nil), p.env.Root
	picker.Empty = p.env.T("Looking for notebooks…")
	picker.Extra = func(query string) []dialog.Item {
		return []dialog.Item{{Label: p.env.T("Open or create %s", withExtension(query)), Dim: true, Pick: func() { p.openOrCreate(withExtension(query)) }}}
	}
	var search func(within time.Duration)
	search = func(within time.Duration) {
		begun := time.Now()
		pane.Go(p.env, func() ([]file, error) { return findNotebooks(root, within), nil }, func(files []file, _ error) {
			var items []dialog.Item
			for _, f := range files {
				items = append(items, dialog.Item{Label: f.path, Detail: pane.When(f.changed), Pick: func() { p.open(f.path, "") }})
			}
			if picker.SetItems(items); within == quickSearch && time.Since(begun) >= within {
				search(longSearch)
			} else {
				picker.Empty = p.env.T("There is no notebook here yet. Type a name to make one.")
			}
		})
	}
	search(quickSearch)
}

type file struct {
	path    string
	changed time.Time
}

const quickSearch, longSearch = walk.Quick, walk.Long

// findNotebooks lists .ipynb files before scripts, and newer ones first.
func findNotebooks(root string, within time.Duration) (files []file) {
	for path, entry := range walk.Files(root, within) {
		if !notebook.Supported(path) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, file{path, info.ModTime()})
		}
	}
	slices.SortStableFunc(files, func(a, b file) int {
		switch aText, bText := notebook.IsText(a.path), notebook.IsText(b.path); {
		case aText == bText:
			return b.changed.Compare(a.changed)
		case aText:
			return 1
		}
		return -1
	})
	return files
}
