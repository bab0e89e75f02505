package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// workbook streams the parts of an xlsx file. excelize would unpack a whole sheet first, and costs every start a megabyte.
type workbook struct {
	archive  *zip.Reader
	from1904 bool
	// formats are by cell style.
	formats []numberFormat

	mutex   sync.Mutex
	shared  *xml.Decoder
	strings []string // as far as they have been needed
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  *zip.File
}

func (f *File) openWorkbook(file *io.SectionReader, options Options) error {
	archive, err := zip.NewReader(file, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return cutShort("the workbook's zip index is missing")
	} else if err != nil {
		return err
	}
	w := &workbook{archive: archive}
	sheets, err := w.load()
	if err != nil {
		return err
	}
	for _, s := range sheets {
		f.Layout.Sheets = append(f.Layout.Sheets, s.Name)
	}
	if options.Sheet != "" {
		at := slices.IndexFunc(sheets, func(s sheet) bool { return strings.EqualFold(s.Name, options.Sheet) })
		if number, _ := strconv.Atoi(options.Sheet); at < 0 {
			at = number - 1
		}
		if at < 0 || at >= len(sheets) {
			return fmt.Errorf("there is no sheet %q; the sheets are %s", options.Sheet, strings.Join(f.Layout.Sheets, ", "))
		}
		sheets = sheets[at : at+1]
	}
	slices.SortStableFunc(sheets, func(a, b sheet) int {
		return len(strings.TrimPrefix(a.State, "visible")) - len(strings.TrimPrefix(b.State, "visible"))
	})
	for _, s := range sheets {
		f.Layout.Sheet, options.Separator = s.Name, ","
		err := f.openSeparated(&text{content: &decoded{source: part{s.part}, decode: w.rows}}, nil, options)
		if f.Layout.Separator = ""; !errors.Is(err, errEmpty) {
			return err
		}
	}
	return fmt.Errorf("the sheet %q is empty", f.Layout.Sheet)
}

// part is content that is only ever read from its start.
type part struct{ *zip.File }

func (p part) size() int64 { return int64(p.UncompressedSize64) }
func (p part) from(int64) io.ReadCloser {
	in, err := p.Open()
	if err != nil {
		return io.NopCloser(readerFunc(func([]byte) (int, error) { return 0, err }))
	}
	return in
}

func (w *workbook) find(name string) *zip.File {
	for _, file := range w.archive.File {
		if strings.EqualFold(file.Name, name) {
			return file
		}
	}
	return nil
}

// decode leaves into as it is if there is no such part.
func (w *workbook) decode(file *zip.File, into any) error {
	if file == nil {
		return nil
	}
	return explained("xlsx", xml.NewDecoder(part{file}.from(0)).Decode(into))
}

// load reads all but the cells and their texts, and returns the sheets that hold cells.
func (w *workbook) load() (sheets []sheet, err error) {
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := cmp.Or(w.decode(w.find("xl/workbook.xml"), &book), w.decode(w.find("xl/_rels/workbook.xml.rels"), &links)); err != nil {
		return nil, err
	}
	w.from1904 = book.Properties.From1904
	var styles styleSheet
	for _, link := range links.All {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		switch file, at := w.find(name), slices.IndexFunc(book.Sheets, func(s sheet) bool { return s.ID == link.ID }); {
		case file == nil:
		case path.Base(link.Type) == "styles":
			err = w.decode(file, &styles)
		case path.Base(link.Type) == "sharedStrings":
			w.shared = xml.NewDecoder(part{file}.from(0))
		case path.Base(link.Type) == "worksheet" && at >= 0:
			book.Sheets[at].part = file
		}
	}
	w.formats = styles.formats()
	if sheets = slices.DeleteFunc(book.Sheets, func(s sheet) bool { return s.part == nil }); len(sheets) == 0 {
		return nil, errors.New("this is a zip archive or an office document, but not an xlsx workbook")
	}
	return sheets, err
}

func (w *workbook) sharedString(index int) (string, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for w.shared != nil && index >= len(w.strings) {
		text, err := textUntil(w.shared, "si")
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		w.strings = append(w.strings, text)
	}
	if index < 0 || index >= len(w.strings) {
		return "", errors.New("a cell's text is missing")
	}
	return w.strings[index], nil
}

// textUntil joins the values and runs of text up to the end of an element, without formulas and phonetic guides.
func textUntil(in *xml.Decoder, element string) (text string, err error) {
	for inside, phonetic := false, false; ; {
		token, err := in.RawToken()
		switch token := token.(type) {
		case nil:
			return "", err
		case xml.StartElement:
			inside, phonetic = token.Name.Local == "t" || token.Name.Local == "v", phonetic || token.Name.Local == "rPh"
		case xml.CharData:
			if inside && !phonetic {
				text += string(token)
			}
		case xml.EndElement:
			if inside, phonetic = false, phonetic && token.Name.Local != "rPh"; token.Name.Local == element {
				return unescaped(text), nil
			}
		}
	}
}

// unescaped restores the characters that XML cannot hold, which are written like _x000D_.
func unescaped(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		if !found {
			return plain.String() + text
		}
		plain.WriteString(before)
		if code, err := strconv.ParseUint(after[:min(4, len(after))], 16, 16); err == nil && len(after) > 4 && after[4] == '_' {
			plain.WriteRune(rune(code))
			text = after[5:]
		} else {
			plain.WriteString("_x")
			text = after
		}
	}
}
