package loadcode

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"omicos/data/table"
	"omicos/kernel"
)

// The part of a table that is searched for codes such as 007.
const sampleRows, sampleColumns = 1000, 500

// sheet is what the code must know of a table to get the rows that the viewer shows.
type sheet struct {
	table.Layout
	columns []string
	// codes are the columns that a reader would spoil unless it takes them as text.
	codes []int
}

func (r Request) table(ctx context.Context) (string, error) {
	file, err := table.Open(r.Path, table.Options{Sheet: r.Sheet})
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	s := sheet{Layout: file.Layout, columns: file.Header().Columns}
	switch s.Format {
	case table.Parquet:
		return r.either("import pandas as pd\n\n%s = pd.read_parquet(%s)", "%s <- arrow::read_parquet(%s)", r.variable(), r.path(r.Path)), nil
	case table.Text, table.XLSX:
	default:
		return "", fmt.Errorf("%s holds %s, for which there is no loading code", filepath.Base(r.Path), s.Format)
	}
	if s.Ragged {
		return "", fmt.Errorf("some rows of %s have more values than its header has names, which pandas and R would put in the wrong columns; "+
			"name every column, or quote the values that hold the separator", filepath.Base(r.Path))
	}
	columns := table.Run(0, min(len(s.columns), sampleColumns))
	rows, _ := file.Cells(ctx, table.Run(0, sampleRows), columns) // damage is for the reader to report
	s.codes = slices.DeleteFunc(columns, func(column int) bool { return !holdsCodes(rows, column) })
	if r.Language == kernel.R {
		return r.rTable(s), nil
	}
	return r.pandasTable(s), nil
}

// holdsCodes recognises digits that as a number would lose their zeros or their end, and a lone
// F or T, such as a sex or a cell type, which R would take for FALSE or TRUE.
func holdsCodes(rows [][]string, column int) bool {
	const exactDigits = 15
	values := map[string]bool{}
	for _, row := range rows {
		if column >= len(row) || row[column] == "" || row[column] == "NA" {
			continue
		}
		cell := row[column]
		if len(cell) > 1 && (cell[0] == '0' || len(cell) > exactDigits) && strings.Trim(cell, "0123456789") == "" {
			return true
		}
		values[cell] = true
	}
	return len(values) == 1 && (values["F"] || values["T"])
}

// unwanted is a pattern for the lines to leave out, if there are any. The readers' own options would also cut a line in its middle.
func (s sheet) unwanted() string {
	var patterns []string
	if s.Comment != "" {
		patterns = append(patterns, regexp.QuoteMeta(s.Comment))
	}
	if s.EmptyRows || s.Margin > 0 {
		patterns = append(patterns, "["+regexp.QuoteMeta(s.Separator)+` \t\r"]*$`)
	}
	if patterns == nil || s.Format != table.Text {
		return ""
	}
	return "^(" + strings.Join(patterns, "|") + ")"
}

// margin is a pattern for the empty fields that begin each line.
func (s sheet) margin() string {
	return fmt.Sprintf(`^( *("")?%s){%d}`, regexp.QuoteMeta(s.Separator), s.Margin)
}

// named reports whether the columns of codes can be told by their names.
func (s sheet) named() bool {
	return !s.NoHeader && !slices.ContainsFunc(s.codes, func(column int) bool {
		name := s.columns[column]
		return name == "" || name != strings.TrimSpace(name) || column == 0 && s.RowNames || slices.Index(s.columns, name) != column || slices.Contains(s.columns[column+1:], name)
	})
}

// call is a function with its arguments.
type call struct {
	function  string
	arguments []string
}

func (c *call) add(when bool, format string, values ...any) {
	if when {
		c.arguments = append(c.arguments, fmt.Sprintf(format, values...))
	}
}

// assign puts each argument on a line of its own if they do not fit on one.
func (c *call) assign(left, indent string) string {
	const width = 76
	if line := left + c.function + "(" + strings.Join(c.arguments, ", ") + ")"; len(line) <= width || len(c.arguments) == 1 {
		return line
	}
	return left + c.function + "(\n" + indent + strings.Join(c.arguments, ",\n"+indent) + "\n)"
}

func (r Request) pandasTable(s sheet) string {
	before, read := "import pandas as pd\n\n", call{"pd.read_csv", []string{r.path(r.Path)}}
	switch pattern := s.unwanted(); {
	case s.Format == table.XLSX:
		read.function = "pd.read_excel"
		read.add(true, "sheet_name=%s", r.quote(s.Sheet))
		read.add(s.Margin > 0, "usecols=range(%d, %d)", s.Margin, s.Margin+len(s.columns))
	case pattern != "":
		module := cmp.Or(map[string]string{"gzip": "gzip", "bzip2": "bz2", "zstd": "zstandard"}[s.Compression], "io")
		modules := slices.Compact(slices.Sorted(slices.Values([]string{module, "io", "re"})))
		before = fmt.Sprintf("import %s\n\n%swith %s.open(%s, \"rt\", encoding=%s) as file:\n    lines = list(file)[%d:]\n",
			strings.Join(modules, "\nimport "), before, module, read.arguments[0], r.quote(cmp.Or(s.Encoding, "utf-8")), s.Skip)
		if s.Margin > 0 {
			before += fmt.Sprintf("lines = [re.sub(%s, \"\", x) for x in lines]\n", r.quote(s.margin()))
		}
		before += fmt.Sprintf("lines = [x for x in lines if not re.match(%s, x)]\n", r.quote(pattern))
		read.arguments[0], s.Skip = `io.StringIO("".join(lines))`, 0
	default:
		suffix := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "zstd": ".zst"}[s.Compression]
		read.add(!strings.HasSuffix(r.Path, suffix), "compression=%s", r.quote(strings.Replace(s.Compression, "bzip2", "bz2", 1)))
		read.add(suffix == "" && extension(r.Path) != strings.ToLower(filepath.Ext(r.Path)), "compression=None")
		read.add(!strings.HasPrefix(cmp.Or(s.Encoding, "utf-8"), "utf-8"), "encoding=%s", r.quote(s.Encoding))
	}
	read.add(s.Separator == " ", `sep=r"\s+", escapechar="\\"`)
	read.add(s.Spaced, "skipinitialspace=True")
	read.add(s.PlainQuotes, "quoting=3")
	read.add(s.Trailing, "usecols=range(%d)", len(s.columns))
	read.add(s.Format == table.Text && s.Separator != " " && cmp.Or(s.Separator, ",") != ",", "sep=%s", r.quote(s.Separator))
	read.add(s.DecimalComma, `decimal=","`)
	read.add(s.Grouped, `thousands="."`)
	read.add(s.Skip > 0, "skiprows=%d", s.Skip)
	read.add(s.NoHeader, "header=None")
	after := ""
	if s.RowNames && !s.ShortHeader && slices.Contains(s.codes, 0) {
		// With index_col, pandas would make numbers of them whatever dtype says.
		after = fmt.Sprintf("\n%s = %[1]s.set_index(%[1]s.columns[0]).rename_axis(None)", r.variable())
	}
	read.add(s.RowNames && after == "", "index_col=0")
	var types []string
	for _, column := range s.codes {
		key := strconv.Itoa(column)
		if s.named() {
			key = r.quote(s.columns[column])
		}
		types = append(types, key+": str")
	}
	read.add(types != nil, "dtype={%s}", strings.Join(types, ", "))
	return before + read.assign(r.variable()+" = ", "    ") + after
}

func (r Request) rTable(s sheet) string {
	before, read := "", call{"read.csv", []string{r.path(r.Path)}}
	if s.Format == table.XLSX {
		read.function = "readxl::read_excel"
		read.add(true, "sheet = %s", r.quote(s.Sheet))
		read.add(s.Skip > 0 && s.Margin == 0, "skip = %d", s.Skip)
		read.add(s.Margin > 0, "range = readxl::cell_limits(c(%d, %d), c(NA, NA))", s.Skip+1, s.Margin+1)
		read.add(s.NoHeader, "col_names = FALSE")
		return read.assign(r.variable()+" <- ", "  ")
	}
	encoding := strings.ToUpper(strings.Replace(strings.TrimSuffix(s.Encoding, "utf-8"), "-sig", "-bom", 1))
	if pattern := s.unwanted(); pattern != "" || s.Trailing {
		if encoding != "" {
			read.arguments[0] = fmt.Sprintf("file(%s, encoding = %s)", read.arguments[0], r.quote(encoding))
		}
		if before = "lines <- readLines(" + read.arguments[0] + ", warn = FALSE)\n"; s.Skip > 0 {
			before += fmt.Sprintf("lines <- tail(lines, -%d)\n", s.Skip)
		}
		if s.Margin > 0 {
			before += fmt.Sprintf("lines <- sub(%s, \"\", lines, perl = TRUE)\n", r.quote(s.margin()))
		}
		if pattern != "" {
			before += fmt.Sprintf("lines <- lines[!grepl(%s, lines, perl = TRUE)]\n", r.quote(pattern))
		}
		if s.Trailing {
			before += fmt.Sprintf("lines <- sub(%s, \"\", lines)\n", r.quote("["+s.Separator+"]+$"))
		}
		read.arguments[0], s.Skip, encoding = "text = lines", 0, ""
	}
	if s.Separator == "\t" {
		read.function = "read.delim"
	}
	read.add(!strings.Contains(",\t", s.Separator), "sep = %s", r.quote(strings.TrimSpace(s.Separator)))
	read.add(s.Spaced, "strip.white = TRUE")
	read.add(s.PlainQuotes, `quote = ""`)
	read.add(encoding != "", "fileEncoding = %s", r.quote(encoding))
	read.add(s.DecimalComma, `dec = ","`)
	read.add(s.Skip > 0, "skip = %d", s.Skip)
	read.add(s.NoHeader, "header = FALSE")
	read.add(s.RowNames, "row.names = 1")
	var names, places []string
	for _, column := range s.codes {
		names, places = append(names, r.quote(s.columns[column])+` = "character"`), append(places, strconv.Itoa(column+1))
	}
	read.add(names != nil && s.named(), "colClasses = c(%s)", strings.Join(names, ", "))
	read.add(names != nil && !s.named(), `colClasses = replace(rep(NA, %d), c(%s), "character")`, len(s.columns), strings.Join(places, ", "))
	read.add(!s.NoHeader, "check.names = FALSE")
	return before + read.assign(r.variable()+" <- ", "  ")
}
