package table

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

var (
	errEmpty        = errors.New("the file is empty")
	errOnlyComments = errors.New("the file holds only comments")
)

// splitName gives a name's extension in lower case, and the compression that a further one stands for.
func splitName(path string) (extension, compression string) {
	name := strings.ToLower(path)
	switch extension = filepath.Ext(name); extension {
	case ".gz", ".bgz":
		compression = "gzip"
	case ".zst":
		compression = "zstd"
	case ".bz2":
		compression = "bzip2"
	default:
		return extension, ""
	}
	return filepath.Ext(strings.TrimSuffix(name, extension)), compression
}

func formatNamed(extension string) Format {
	switch extension {
	case ".csv", ".tsv", ".tab":
		return Text
	case ".parquet", ".pq":
		return Parquet
	case ".xlsx", ".xlsm":
		return XLSX
	case ".vcf", ".gvcf":
		return VCF
	case ".bed", ".bedgraph", ".bedpe", ".narrowpeak", ".broadpeak":
		return BED
	case ".gtf", ".gff", ".gff3":
		return GFF
	case ".mtx":
		return MTX
	case ".fasta", ".fa", ".fna", ".faa", ".fas":
		return FASTA
	case ".fastq", ".fq":
		return FASTQ
	}
	return ""
}

// Named reports whether a file's name is that of a format that Open reads. It reads any separated text too, such as a .txt.
func Named(path string) bool {
	extension, _ := splitName(path)
	return formatNamed(extension) != ""
}

// identify tells a file's format from its first bytes and, where those leave it open, its name.
func identify(head []byte, extension string) (Format, error) {
	named, found := formatNamed(extension), Text
	lines := bytes.SplitN(head, []byte("\n"), 4)
	switch {
	case len(head) == 0:
		return "", errEmpty
	case begins(head, "PAR1") && (named == Parquet || bytes.ContainsRune(head, 0)):
		found = Parquet
	case begins(head, "PK\x03\x04"):
		if found = XLSX; named != XLSX && !bytes.Contains(head, []byte("[Content_Types].xml")) && !bytes.Contains(head, []byte(".rels")) && !bytes.Contains(head, []byte("docProps/")) && !bytes.Contains(head, []byte("xl/")) {
			return "", errors.New("this is a zip archive, not a table; unzip it first")
		}
	case notTable(head) != "":
		return "", errors.New("this is " + notTable(head))
	case begins(head, "##fileformat=VCF"):
		return VCF, nil
	case begins(head, "##gff-version"):
		return GFF, nil
	case begins(head, "%%MatrixMarket"):
		return MTX, nil
	case named != Text && begins(head, ">"):
		return FASTA, nil
	case named != Text && begins(head, "@") && len(lines) > 2 && begins(lines[2], "+"):
		return FASTQ, nil
	case named != "" && named != Parquet && named != XLSX:
		return named, nil
	}
	if named != "" && named != found {
		kind := map[Format][2]string{Text: {"plain text", ".csv"}, Parquet: {"a Parquet file", ".parquet"}, XLSX: {"an Excel workbook", ".xlsx"}}[found]
		return "", fmt.Errorf("this is %s, though its name ends in %s; rename it to end in %s", kind[0], extension, kind[1])
	}
	return found, nil
}

// notTable says what else a file is and what to do with it, if its first bytes tell.
func notTable(head []byte) string {
	const failed = ", not a table; the download probably failed or needed a login"
	text := bytes.ToLower(bytes.TrimSpace(head))
	switch {
	case begins(text, "<!doctype html", "<html", "<head>", "<body", "<title>") || begins(text, "<") && bytes.Contains(text, []byte("<html")):
		return "an HTML page" + failed
	case begins(text, "<?xml", "<error>"):
		return "an XML document" + failed
	case begins(bytes.Join(bytes.Fields(text), nil), `{"`, `[{"`):
		return "JSON, not a table; if it came from a download, that probably failed"
	case begins(text, "version https://git-lfs"):
		return "a Git LFS pointer, not the data; run git lfs pull"
	case begins(text, "/annex/objects/"):
		return "a git-annex pointer, not the data; run git annex get"
	case len(head) > 262 && begins(head[257:], "ustar"):
		return "a tar archive, not a table; unpack it first"
	}
	for _, kind := range [...][2]string{
		{"\x89HDF", "an HDF5 file, such as .h5ad, not a table; see omicos data info"},
		{"\xd0\xcf\x11\xe0", "an old Excel (.xls) or password-protected workbook; save it as .xlsx without a password"},
		{"X\n\x00", "an R object (RDS), not a table; load it with readRDS"},
		{"RDX", "an R workspace (RData), not a table; load it in R"},
		{"BAM\x01", "a BAM file, not a table; use samtools view"},
		{"CRAM", "a CRAM file, not a table; use samtools view"},
		{"BCF\x02", "a BCF file, not text; use bcftools view"},
		{"\x6c\x1b\x01", "PLINK's binary .bed, not a table"},
		{"ARROW1", "an Arrow (Feather) file; save it as Parquet"},
		{"PARE", "an encrypted Parquet file"},
		{"\xfd7zXZ", "compressed with xz; unpack it, or use gzip"},
		{"\x1f\x8b", "compressed twice; unpack it once"},
		{"SQLite format", "an SQLite database, not a table"},
		{"\x89PNG", "a PNG image, not a table"},
		{"", "not a table: it holds NUL bytes, as binary data does, or UTF-16 without a byte order mark"},
	} {
		if begins(head, kind[0]) && bytes.IndexByte(head, 0) >= 0 {
			return kind[1]
		}
	}
	if begins(head, "%PDF-") {
		return "a PDF document, not a table"
	}
	return ""
}
