package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// The most that a sheet can hold.
const sheetRows, sheetColumns = 1 << 20, 1 << 14

// rows turns a sheet into CSV with a line for each of its rows, so that it is read like any other text.
func (w *workbook) rows(in io.Reader) (io.Reader, error) {
	sheet, row := xml.NewDecoder(in), 0
	return produced(func(line []byte) ([]byte, error) {
		for next, written := 0, 0; ; {
			token, err := sheet.RawToken()
			if end, ok := token.(xml.EndElement); ok && end.Name.Local == "row" {
				return append(line, '\n'), nil
			}
			start, _ := token.(xml.StartElement)
			switch start.Name.Local {
			case "row":
				number, _ := strconv.Atoi(attribute(start, "r"))
				for row++; row < min(number, sheetRows); row++ {
					line = append(line, '\n')
				}
			case "c":
				var value string
				column := max(next, columnOf(attribute(start, "r")))
				if value, err = w.cell(sheet, start); value != "" {
					line = append(line, strings.Repeat(",", column-written)+`"`+strings.ReplaceAll(value, `"`, `""`)+`"`...)
					written = column
				}
				next = column + 1
			}
			if err != nil {
				if errors.Is(err, io.EOF) && next > 0 {
					err = io.ErrUnexpectedEOF
				}
				return nil, explained("xlsx", err)
			}
		}
	}), nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnOf gives 27 for AB12.
func columnOf(reference string) (column int) {
	for _, letter := range strings.TrimRight(reference, "0123456789") {
		column = min(column*26+int(letter-'A')+1, sheetColumns)
	}
	return column - 1
}

func (w *workbook) cell(sheet *xml.Decoder, start xml.StartElement) (string, error) {
	text, err := textUntil(sheet, "c")
	value, notNumber := strconv.ParseFloat(text, 64)
	switch kind := attribute(start, "t"); {
	case err != nil || notNumber != nil:
		return text, err
	case kind == "s":
		return w.sharedString(int(value))
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(value != 0)), nil
	case kind != "" && kind != "n":
		return text, nil
	}
	var format numberFormat
	if style, _ := strconv.Atoi(attribute(start, "s")); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	return format.show(value, w.from1904), nil
}

type styleSheet struct {
	Custom []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		ID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// numberFormat is what a cell's format says about its meaning. Rounding for show is ignored.
type numberFormat struct {
	date, clock, elapsed bool
	// digits is the width to which zeros are put before a whole number.
	digits int
}

func (s styleSheet) formats() (formats []numberFormat) {
	codes := map[int]string{}
	for _, custom := range s.Custom {
		codes[custom.ID] = custom.Code
	}
	for _, style := range s.Styles {
		if code, custom := codes[style.ID]; custom {
			formats = append(formats, parseFormat(code))
			continue
		}
		among := func(first, last int) bool { return style.ID >= first && style.ID <= last }
		clock := among(18, 22) || among(32, 33) || among(45, 47)
		formats = append(formats, numberFormat{date: among(14, 17) || among(22, 22) || among(27, 31) || among(34, 36) || among(50, 58), clock: clock, elapsed: style.ID == 46})
	}
	return formats
}

func parseFormat(code string) (format numberFormat) {
	code, letters := strings.ToLower(code), ""
	for rest := strings.ReplaceAll(code, "general", ""); rest != ""; {
		first := rest[0]
		switch rest = rest[1:]; first {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '[':
			var inside string
			inside, rest, _ = strings.Cut(rest, "]")
			format.elapsed = format.elapsed || inside != "" && strings.Trim(inside, "hms") == ""
		case '\\', '_', '*':
			rest = rest[min(1, len(rest)):]
		default:
			letters += string(first)
		}
	}
	format.clock = format.elapsed || strings.ContainsAny(letters, "hs")
	format.date = strings.ContainsAny(letters, "yd") || !format.clock && strings.Contains(letters, "m")
	if strings.Trim(code, "0") == "" {
		format.digits = len(code)
	}
	return format
}

func (f numberFormat) show(value float64, from1904 bool) string {
	const daySeconds, lastDay = 24 * 60 * 60, 2_958_465
	if !f.date && !f.clock || value < 0 || value > lastDay {
		if f.digits > 1 && value == math.Trunc(value) {
			return fmt.Sprintf("%0*.0f", f.digits, value)
		}
		// Excel keeps 15 digits, and writes 17.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
		return string(appendFloat(nil, value, 64))
	}
	milliseconds := int64(math.Round(value * daySeconds * 1000))
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if value < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	switch {
	case f.elapsed || !f.date && value < 1:
		return fmt.Sprintf("%02d", milliseconds/3_600_000) + moment.Format(":04:05.999")
	case !f.clock && milliseconds%(daySeconds*1000) == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime + ".999")
}
