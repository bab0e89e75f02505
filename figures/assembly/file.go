package assembly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"omicos/figures/page"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/tomlfile"
	"omicos/record"
)

// file is an assembly as a person writes it. A length is pixels, or text such as "60 mm".
type file struct {
	Title   string      `json:"title"`
	Caption string      `json:"caption"`
	Width   any         `json:"width"`
	Height  any         `json:"height"`
	Columns int         `json:"columns"`
	Labels  string      `json:"labels"`
	Panels  []filePanel `json:"panels"`
}

type filePanel struct {
	Figure   string  `json:"figure"`
	Revision int     `json:"revision"`
	File     string  `json:"file"`
	Label    *string `json:"label"`
	Span     int     `json:"span"`
	X        any     `json:"x"`
	Y        any     `json:"y"`
	Width    any     `json:"width"`
	Height   any     `json:"height"`
}

// Assemble saves the assembly that a TOML file describes, in the project at root. The same file always
// revises the same assembly, and only if something has changed. A mistake is reported as FILE:LINE.
func Assemble(ctx context.Context, client op.Client, root, path string) (*Assembly, error) {
	const longestFile = 1_000_000
	if stamp, _ := filehash.StampOf(path); stamp.Size > longestFile {
		return nil, fmt.Errorf("%s is over 1 MB, which no assembly's file is", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = tomlfile.Clean(data)
	name, folder := filepath.Base(path), InProject(root, filepath.Dir(path))
	r := reader{folder: folder, root: root, picture: func(o Origin) (Picture, error) { return OpPicture.Call(ctx, client, PictureInput{Origin: o}) }}
	draft := Draft{Edit: record.Edit{OperationID: uuid.NewString()}, Content: r.read(data)}
	if r.mistake != nil {
		return nil, tomlfile.Locate(path, data, r.mistake)
	}
	draft.Title, draft.File = cmp.Or(draft.Title, strings.TrimSuffix(name, filepath.Ext(name))), filepath.Join(folder, name)
	for query := (record.Query{Query: name}); draft.ID == ""; {
		found, err := OpList.Call(ctx, client, query)
		if err != nil {
			return nil, err
		}
		for _, earlier := range found.Items {
			if reflect.DeepEqual(earlier.Content, draft.Content) {
				return earlier, nil
			} else if earlier.File == draft.File {
				draft.ID, draft.Revision = earlier.ID, earlier.Revision
			}
		}
		if query.Before = found.Next; found.Next == "" {
			break
		}
	}
	saved, err := OpSave.Call(ctx, client, draft)
	return saved, tomlfile.Locate(path, data, err)
}

// InProject gives a path from the working folder as one from root or, if it lies outside, as an absolute one.
func InProject(root, path string) string {
	path, _ = filepath.Abs(path)
	if relative, inside := safepath.Within(root, path); inside {
		return relative
	} else if resolved, err := safepath.Real(path); err == nil && resolved != path {
		return InProject(root, resolved)
	}
	return path
}

// reader keeps the first mistake that it finds.
type reader struct {
	root, folder string
	picture      func(Origin) (Picture, error)
	mistake      error
}

func (r *reader) note(at string, err error) {
	if err != nil && r.mistake == nil {
		r.mistake = &tomlfile.Mistake{At: jsontext.Pointer(at), What: err.Error()}
	}
}

func (r *reader) read(data []byte) (c Content) {
	var f file
	r.mistake = tomlfile.DecodeTOML(data, &f)
	if count := len(f.Panels); count < 1 || count > page.MaxPanels {
		r.note("/panels", fmt.Errorf("an assembly has 1 to %d panels, each under [[panels]], not %d", page.MaxPanels, count))
	} else if f.Columns < 0 || f.Columns > page.MaxPanels {
		r.note("/columns", fmt.Errorf("columns must be 1 to %d", page.MaxPanels))
	}
	size := r.size(f.Width)
	size.Height = r.length("/height", f.Height, size, 0)
	c = Content{Title: f.Title, Caption: f.Caption}
	var cells []page.Cell
	for i := 0; i < len(f.Panels) && r.mistake == nil; i++ {
		picture := r.source(fmt.Sprint("/panels/", i), f.Panels[i])
		cells = append(cells, page.Cell{Span: f.Panels[i].Span, Aspect: picture.Aspect})
		c.Layout.Panels = append(c.Layout.Panels, Panel{Origin: picture.Origin})
	}
	if r.mistake == nil {
		c.Layout.Size = r.place(f, size, cells, c.Layout.Panels)
	}
	return c
}

func (r *reader) size(width any) page.Size {
	if width == nil {
		width = "nature-double"
	}
	var names []string
	for _, column := range page.Columns() {
		if names = append(names, column.Name); strings.EqualFold(fmt.Sprint(width), column.Name) {
			return page.Size{Width: page.Pixels(column.MM), WidthMM: column.MM}
		}
	}
	if mm, ok := millimetres(width); ok {
		return page.Size{Width: page.Pixels(mm), WidthMM: mm}
	} else if _, isNumber := width.(float64); !isNumber {
		r.note("/width", fmt.Errorf(`width must be pixels, text such as "183 mm", or one of %s`, strings.Join(names, ", ")))
	}
	size := page.Size{Width: r.length("/width", width, page.Size{}, 0), Height: page.MinSide}
	if size.Check() != nil {
		r.note("/width", fmt.Errorf(`a width of %d pixels is not 200 to 8,000; for millimetres, write "%[1]d mm"`, size.Width))
	}
	return size
}

func millimetres(value any) (float64, bool) {
	number, inMM := strings.CutSuffix(strings.ToLower(strings.TrimSpace(fmt.Sprint(value))), "mm")
	mm, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return mm, inMM && err == nil && mm >= 0 && mm < page.MaxSide
}

func (r *reader) length(at string, value any, on page.Size, absent int) int {
	if pixels, ok := value.(float64); ok && pixels == float64(int32(pixels)) {
		return int(pixels)
	} else if mm, ok := millimetres(value); ok {
		return int(math.Round(mm / 25.4 * on.DPI()))
	} else if value != nil {
		r.note(at, fmt.Errorf(`%s must be whole pixels, or text such as "60 mm"`, jsontext.Pointer(at).LastToken()))
	}
	return absent
}

func (r *reader) source(at string, p filePanel) Picture {
	origin, field := Origin{FigureID: p.Figure, FigureRevision: p.Revision}, "/figure"
	if filepath.IsAbs(p.File) {
		origin.File, field = InProject(r.root, p.File), "/file"
	} else if p.File != "" {
		origin.File, field = filepath.Join(r.folder, p.File), "/file"
	}
	picture, err := r.picture(origin)
	r.note(at+field, err)
	return picture
}

// place gives each panel its frame: that of the grid, but for what the panel itself says. It returns the page's size.
func (r *reader) place(f file, size page.Size, cells []page.Cell, panels []Panel) page.Size {
	frames, _ := page.Grid(size.Width, size.Height, cmp.Or(f.Columns, UsualColumns(len(cells))), cells)
	bottom := page.MinSide
	for i, p := range f.Panels {
		at, frame := fmt.Sprint("/panels/", i, "/"), &frames[i]
		frame.X, frame.Width = r.length(at+"x", p.X, size, frame.X), r.length(at+"width", p.Width, size, frame.Width)
		frame.Y, frame.Height = r.length(at+"y", p.Y, size, frame.Y), r.length(at+"height", p.Height, size, frame.Height)
		var known bool
		if frame.Label, known = Lettering(cmp.Or(f.Labels, "a"), i); !known {
			r.note("/labels", errors.New(`labels must be "a", "A", "1" or "none"`))
		} else if p.Label != nil {
			frame.Label = *p.Label
		}
		panels[i].Frame, bottom = *frame, max(bottom, frame.Y+frame.Height)
	}
	size.Height = cmp.Or(size.Height, bottom)
	if f.Height != nil {
		r.note("/height", size.Check())
	}
	r.note("/width", size.Check())
	for i, frame := range frames {
		if err := frame.Check(size, frames[:i]); err != nil {
			r.note(fmt.Sprint("/panels/", i), fmt.Errorf("%s: %w", page.Name(i, frame.Label), err))
		}
	}
	return size
}

// UsualColumns is how many make a grid of that many panels about square.
func UsualColumns(panels int) int { return max(1, int(math.Ceil(math.Sqrt(float64(panels))))) }
