package cellbook

import (
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/op"
	"omicos/research/cells"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

func (v *View) opened(project cells.Opened) {
	v.shelf.Show(Title, "")
	v.changed(project.Committed)
}

func (v *View) newProject() {
	env := v.env
	name, language := form.Text(env.T("Name"), "").Required(), languageChoice(env, cells.Python)
	form.Open(env, env.T("Make a cell project"), env.T("create"), []*form.Field{name, language}, func(f *form.Form) {
		pane.Call(env, cells.ToolInit, cells.InitInput{Name: name.Value(), Language: cells.Language(language.Value())}, form.Then(f, v.opened))
	})
}

func (v *View) pickProject() {
	env := v.env
	shelf.Pick(env, env.T("Open a cell project"), "", func(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
		entries, err := shelf.Get(r, cells.ToolList, op.None{})
		var rows []shelf.Row
		for _, entry := range entries {
			row := shelf.Row{Title: entry.Name, Detail: r.T("cells: %d", entry.Cells), Go: func() {
				pane.Ask(env, cells.ToolInit, cells.InitInput{Name: entry.Name}, v.opened)
			}}
			if entry.Error != "" {
				row.Mark, row.Detail = shelf.Bad, ""
			}
			rows = append(rows, row)
		}
		return shelf.Matching(append(rows, shelf.Row{Title: r.T("Make a cell project") + "…", Go: v.newProject},
			shelf.Row{Title: r.T("Choose the folder of the cell projects") + "…", Go: func() { v.pickFolder(env.Root) }}), query), err
	}, func(picked shelf.Row) { picked.Go() })
}

// pickFolder walks through folders from dir, or from an absolute path that is typed.
func (v *View) pickFolder(dir string) {
	shelf.Pick(v.env, dir, "", func(r shelf.Reader, query shelf.Query) (shelf.Listing, error) {
		dir, start := dir, query.Text
		if filepath.IsAbs(start) {
			dir, start = filepath.Split(start)
		}
		var rows []shelf.Row
		enter := func(name string) {
			rows = append(rows, shelf.Row{Title: name + "/", Go: func() { v.pickFolder(filepath.Join(dir, name)) }})
		}
		use := shelf.Row{Title: r.T("Use %s", filepath.Join(dir, start)), Go: func() {
			pane.Ask(v.env, cells.ToolSetDir, cells.DirInput{Dir: filepath.Join(dir, start)}, func(cells.DirResult) { v.opened(cells.Opened{}) })
		}}
		if start == "" {
			rows = append(rows, use)
			enter("..")
		}
		entries, _ := os.ReadDir(dir) // a folder that is not there yet can be chosen too
		for _, entry := range entries {
			if name := entry.Name(); (entry.IsDir() || entry.Type()&os.ModeSymlink != 0) && name[0] != '.' && strings.Contains(strings.ToLower(name), strings.ToLower(start)) {
				enter(name)
			}
		}
		if start != "" {
			rows = append(rows, use)
		}
		return shelf.Listing{Rows: rows}, nil
	}, func(picked shelf.Row) { picked.Go() })
}
