package urllist

import (
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// table is a list whose columns have names.
type table struct {
	separator rune
	names     []string
}

func split(line string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(strings.Trim(line, " ")))
	reader.Comma, reader.LazyQuotes = separator, true
	cells, _ := reader.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func holdsAny(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

func namesSum(name string) bool {
	return holdsAny(name, "md5", "sha256", "sha-256", "sha_256", "checksum", "digest") || name == "hash" || name == "sum"
}

func namesLink(name string) bool {
	return holdsAny(name, "url", "link", "ftp", "fastq", "path", "download") && !namesSum(name)
}

// findHeader returns the last line above the first URL that names a column of URLs and parts the row below it too.
func findHeader(lines []string) (found *table, at int) {
	for i, line := range lines {
		if r, _ := parseLine(line); r.links != nil && !strings.HasPrefix(line, "#") {
			if found != nil && len(split(line, found.separator)) < 2 {
				found = nil
			}
			break
		}
		for _, separator := range "\t,;" {
			if names := split(strings.ToLower(line), separator); len(names) > 1 && slices.ContainsFunc(names, namesLink) &&
				(found == nil || len(names) >= len(found.names) && !slices.ContainsFunc(found.names, isENA)) {
				found, at = &table{separator, names}, i
				break
			}
		}
	}
	return found, at
}

// joinQuoted moves the further lines of a quoted cell up into its row. The others keep their numbers.
func (t *table) joinQuoted(lines []string) {
	const mostLines = 100
	open := func(line string) bool { return strings.Count(line, `"`)%2 == 1 }
	for i, line := range lines {
		if !open(line) || !strings.Contains(string(t.separator)+line, string(t.separator)+`"`) {
			continue
		}
		rest := lines[i+1 : min(i+mostLines, len(lines))]
		if last := slices.IndexFunc(rest, open); last >= 0 {
			lines[i] += " " + strings.Join(rest[:last+1], " ")
			clear(rest[:last+1])
		}
	}
}

func isENA(name string) bool { return strings.HasSuffix(name, "_ftp") }

const encode = "file download url"

// wanted says which columns count, where a row offers the same data several times.
func (t *table) wanted(cells []string) func(name string) bool {
	// ENA has a pair of columns for each form of a run, and repeats the URLs for Aspera and Galaxy.
	for _, form := range []string{"fastq", "generated", "submitted", "sra", "bam"} {
		if at := slices.Index(t.names, form+"_ftp"); at >= 0 && at < len(cells) && !isAbsent(cells[at]) {
			return func(name string) bool { return name == form+"_ftp" || name == form+"_md5" }
		}
	}
	// ENCODE repeats them for cloud storage.
	if slices.Contains(t.names, encode) {
		return func(name string) bool { return name == encode || namesSum(name) }
	}
	// SRA's RunHash and ReadHash are not sums of the file.
	return func(name string) bool {
		return namesSum(name) || name != "runhash" && name != "readhash" && (namesLink(name) || !slices.ContainsFunc(t.names, namesSum))
	}
}

func isAbsent(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "nan", "-"}, strings.ToLower(cell))
}

func (t *table) parse(line string) (r row, err error) {
	cells := split(line, t.separator)
	if len(cells) > len(t.names) && strings.Join(cells[len(t.names):], "") != "" {
		return r, errors.New("it has more fields than the header; quote those that hold the separator, or save the list with tabs")
	}
	wanted := t.wanted(cells)
	for i, name := range t.names[:min(len(cells), len(t.names))] {
		linksBefore := len(r.links)
		if isAbsent(cells[i]) {
			continue
		} else if !wanted(name) {
			if IsLink(cells[i]) && !slices.ContainsFunc(t.names, isENA) && !slices.Contains(t.names, encode) {
				r.passedOver = append(r.passedOver, name)
			}
			continue
		}
		for _, item := range items(cells[i]) {
			if item = strings.TrimSpace(item); namesSum(name) && !strings.Contains(name, "type") || looksLikeSum(item) && !IsLink(item) {
				err = cmp.Or(err, r.addSum(item))
			} else if IsLink(item) || isENA(name) {
				r.links = append(r.links, item)
			}
		}
		if len(r.links) == linksBefore && namesLink(name) && strings.Contains(cells[i], "/") {
			r.passedOver = append(r.passedOver, name)
		}
	}
	return r, err
}
