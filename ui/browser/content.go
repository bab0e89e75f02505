package browser

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/data/anndata"
	"omicos/data/browse"
	"omicos/data/loadcode"
	"omicos/data/table"
	"omicos/figures/termgfx"
	"omicos/internal/human"
	"omicos/internal/safepath"
	"omicos/notebook"
)

// The most that is read of a picture, of a notebook for its preview, and of text for the pager.
const imageBytes, notebookBytes, pagerBytes = 64 << 20, 16 << 20, 16 << 20

// content is what the background learns of a path. Viewers of tables and HDF5 read for themselves.
type content struct {
	path, link string
	info       fs.FileInfo
	loadable   bool
	err        error

	isTable, isHDF5, isText bool
	image                   []byte
	lines                   []string
	names                   []browse.Name
}

func readContent(scope safepath.Scope, path string) (c content) {
	c.path = path
	c.link, _ = os.Readlink(path)
	if _, c.err = browse.Allowed(scope, path); c.err == nil {
		c.info, c.err = os.Stat(path)
	}
	if c.err != nil {
		return c
	}
	c.loadable = c.info.Mode().IsRegular() && loadcode.Offered(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case c.info.IsDir():
		c.names, c.err = browse.ReadFolder(scope, path)
		c.names, c.loadable = slices.DeleteFunc(c.names, browse.Name.Hidden), loadcode.Is10x(path)
	case !c.info.Mode().IsRegular():
	case anndata.Handles(path):
		c.isHDF5 = true
	case table.Named(path), strings.Contains(strings.ToLower(filepath.Base(path)), ".txt") && holdsTable(path):
		c.isTable = true
	case browse.KindOf(path) == browse.Image || extension == ".svg":
		if c.err = termgfx.ErrTooLarge; c.info.Size() <= imageBytes {
			c.image, _, c.err = browse.Head(path, imageBytes)
		}
	case extension == ".ipynb" && c.info.Size() <= notebookBytes:
		c.lines, c.err = notebookLines(path)
		c.isText = true
	default:
		var text browse.Preview
		text, c.err = browse.ReadText(path, browse.PreviewBytes)
		c.lines, c.isText = strings.Split(text.Text, "\n"), text.Kind == browse.Text
	}
	return c
}

// holdsTable tells a table from prose. Packed text has no other viewer.
func holdsTable(path string) bool {
	file, err := table.Open(path, table.Options{})
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Layout.Compression != "" || len(file.Header().Columns) > 1 && file.Layout.Separator != " "
}

func notebookLines(path string) (lines []string, err error) {
	file, err := notebook.Read(path)
	if err != nil {
		return nil, err
	}
	for _, cell := range file.Cells {
		lines = append(append(lines, strings.Split(human.Visible(cell.Source()), "\n")...), "")
	}
	return lines, nil
}
