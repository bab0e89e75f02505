package table

// Format is a kind of table file.
type Format string

// The formats. Text is any separated text that is none of the others.
const (
	Text    Format = "text"
	Parquet Format = "parquet"
	XLSX    Format = "xlsx"
	VCF     Format = "vcf"
	BED     Format = "bed"
	GFF     Format = "gff" // and GTF
	MTX     Format = "mtx"
	FASTA   Format = "fasta"
	FASTQ   Format = "fastq"
)

// Layout is how a file holds its table, as far as its beginning shows: what another program needs to read the same rows.
type Layout struct {
	// Format comes from the content, whatever the file is called.
	Format Format `json:"format"`
	// Compression is gzip (also for bgzip), zstd or bzip2.
	Compression string `json:"compression,omitempty"`
	// Encoding is utf-8, utf-8-sig (with a byte order mark) or utf-16.
	Encoding string `json:"encoding,omitempty"`
	// Separator is one character. A space stands for any run of spaces and tabs.
	Separator string `json:"separator,omitempty"`
	// Spaced says that spaces follow each separator, and are no part of a value.
	Spaced bool `json:"spaced,omitzero"`
	// DecimalComma says that numbers are written like 1,5.
	DecimalComma bool `json:"decimalComma,omitzero"`
	// Grouped says that some of those have a point between thousands, like 1.234,5.
	Grouped bool `json:"grouped,omitzero"`
	// Skip counts the lines, or a sheet's rows, above the header or, with NoHeader, the first row: titles, comments and blank ones.
	Skip int `json:"skip,omitzero"`
	// Margin counts the empty columns to the left of the table, which are left out.
	Margin int `json:"margin,omitzero"`
	// Comment begins lines that lie among the rows and are left out. It is empty if all comments are within Skip.
	Comment string `json:"comment,omitempty"`
	// EmptyRows says that rows of only separators were left out.
	EmptyRows bool `json:"emptyRows,omitzero"`
	NoHeader  bool `json:"noHeader,omitzero"`
	// RowNames says that the first column names the rows. With ShortHeader, as from R's write.table, the header has no field for it.
	RowNames    bool `json:"rowNames,omitzero"`
	ShortHeader bool `json:"shortHeader,omitzero"`
	// Trailing says that rows end in separators past the last column, and Ragged that some have more fields than the header, and values in them.
	Trailing bool `json:"trailing,omitzero"`
	Ragged   bool `json:"ragged,omitzero"`
	// PlainQuotes says that there are quotes, and that all are part of a value, as in 5" dish.
	PlainQuotes bool `json:"plainQuotes,omitzero"`
	// Sheet is the one being read, of a workbook's Sheets.
	Sheet  string   `json:"sheet,omitempty"`
	Sheets []string `json:"sheets,omitempty"`
}

// Options overrule what Open would work out.
type Options struct {
	// Sheet is a name, or a number from 1. The default is the first visible sheet that has cells.
	Sheet string
	// Separator is as in Layout.
	Separator string
	// HeaderLine is the line that names the columns, from 1, or NoHeader.
	HeaderLine int
}

// NoHeader is the HeaderLine of a file that begins with its first row.
const NoHeader = -1
