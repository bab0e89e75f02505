// Package urllist reads lists of URLs and of sums as archives publish them and people save them.
package urllist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omicos/data/imports"
	"omicos/internal/download"
)

const maxBytes = 256 << 20

// List is the files that a list names.
type List struct {
	Files []imports.Request
	// Skipped are the numbers of the lines among the rows that name no file.
	Skipped []int
	// PassedOver are the columns with an address that is not among the Files.
	PassedOver []string
}

// row is what one line gives. Its sums and names are in the order of its links.
type row struct {
	links, md5s, sha256s, names []string
	passedOver                  []string
}

// Read takes URLs one to a line, with or without sums beside them; wget and curl commands; a table
// with a header, such as ENA's file report; or GEO's series matrix. No error quotes a query string.
func Read(source io.Reader) (list List, err error) {
	lines, err := readLines(source)
	if err != nil {
		return list, err
	}
	// GEO's series matrix and SOFT files also link to other records, which are not files.
	if slices.ContainsFunc(lines, namesGEOFiles) {
		for i, line := range lines {
			if !namesGEOFiles(line) {
				lines[i] = ""
			}
		}
	}
	for i := len(lines) - 2; i >= 0; i-- {
		if begun, goesOn := strings.CutSuffix(strings.TrimRight(lines[i], " "), ` \`); goesOn {
			lines[i], lines[i+1] = begun+" "+lines[i+1], ""
		}
	}
	parse, first := parseLine, 0
	if t, at := findHeader(lines); t != nil {
		parse, first = t.parse, at+1
		t.joinQuoted(lines[first:])
	}
	byName := map[string]int{}
	for i := first; i < len(lines); i++ {
		if strings.Trim(lines[i], " \t,;\"") == "" || strings.HasPrefix(strings.TrimSpace(lines[i]), "#") {
			continue
		}
		r, err := parse(lines[i])
		if err == nil {
			err = list.add(r, byName)
		}
		if err != nil {
			return list, fmt.Errorf("line %d: %w", i+1, err)
		}
		if r.links == nil && (first > 0 || list.Files != nil) {
			list.Skipped = append(list.Skipped, i+1)
		}
	}
	if list.Files == nil {
		return list, errors.New("it holds no URL; give one on each line, or a table with a column such as url or fastq_ftp")
	}
	return list, nil
}

func namesGEOFiles(line string) bool {
	return strings.HasPrefix(line, "!Series_supplementary_file") || strings.HasPrefix(line, "!Sample_supplementary_file")
}

func (l *List) add(r row, byName map[string]int) error {
	for _, sums := range [][]string{r.md5s, r.sha256s} {
		if r.links != nil && sums != nil && len(sums) != len(r.links) {
			return fmt.Errorf("its URLs (%d) and sums (%d) do not pair up", len(r.links), len(sums))
		}
	}
	for _, column := range r.passedOver {
		if !slices.Contains(l.PassedOver, column) {
			l.PassedOver = append(l.PassedOver, column)
		}
	}
	for i, text := range r.links {
		file := imports.Request{URL: Secure(text)}
		link, err := download.Parse(file.URL)
		if err != nil {
			return err
		}
		if file.Name = download.FileName(link); i < len(r.names) {
			file.Name = path.Base(r.names[i])
		}
		if r.md5s != nil {
			file.ExpectedMD5 = r.md5s[i]
		}
		if r.sha256s != nil {
			file.ExpectedSHA256 = r.sha256s[i]
		}
		at, taken := byName[file.Name]
		if !taken {
			byName[file.Name], l.Files = len(l.Files), append(l.Files, file)
		} else if same := l.Files[at]; same.URL != file.URL || same.ExpectedMD5 != file.ExpectedMD5 || same.ExpectedSHA256 != file.ExpectedSHA256 {
			return fmt.Errorf("an earlier line names another file that is also called %q; split the list, and fetch each part into its own folder", file.Name)
		}
	}
	return nil
}

func readLines(source io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case bytes.IndexByte(data, 0) >= 0:
		return nil, errors.New("it is not plain text; unpack it, or save it as CSV or TSV")
	case len(data) > maxBytes:
		return nil, errors.New("it is over 256 MiB; split it")
	}
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n"), nil
}

// IsLink reports whether text is meant as a URL.
func IsLink(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.ContainsAny(scheme, "/,; ") ||
		strings.HasPrefix(strings.ToLower(text), "ftp.") && strings.Contains(text, "/")
}

// Secure gives an FTP address, with or without its scheme, as HTTPS: ENA, GEO and Ensembl serve the same paths on both.
func Secure(link string) string {
	if scheme, rest, found := strings.Cut(link, "://"); !found {
		return "https://" + link
	} else if strings.EqualFold(scheme, "ftp") {
		return "https://" + rest
	}
	return link
}

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// looksLikeSum includes sums of other kinds and damaged ones, which must not be passed over in silence.
func looksLikeSum(text string) bool { return len(text) >= 24 && isHex(bareSum(text)) }

// bareSum drops a label such as "md5:".
func bareSum(text string) string { return text[strings.LastIndexAny(text, ":=")+1:] }

func (r *row) addSum(text string) error {
	switch sum := strings.ToLower(bareSum(text)); {
	case isHex(sum) && len(sum) == 32:
		r.md5s = append(r.md5s, sum)
	case isHex(sum) && len(sum) == 64:
		r.sha256s = append(r.sha256s, sum)
	default:
		return errors.New("its sum is neither MD5 (32 hexadecimal digits) nor SHA-256 (64)")
	}
	return nil
}

// parseLine reads a line that has no header to explain it.
func parseLine(line string) (r row, err error) {
	words, unbalanced := shellquote.Split(line)
	if code, _, commented := strings.Cut(line, " #"); unbalanced != nil && commented {
		words, unbalanced = shellquote.Split(code)
	}
	command := unbalanced == nil && len(words) > 0 && (words[0] == "curl" || words[0] == "wget")
	if !command {
		words = strings.Fields(strings.ReplaceAll(line, `"`, " "))
	}
	if comment := slices.Index(words, "#"); comment >= 0 {
		words = words[:comment]
	}
	for i, word := range words {
		if command && i > 0 {
			if name := outputName(words[0], words[i-1], word); name != "" && name != "-" {
				r.names = append(r.names, name)
			}
		}
		for _, item := range items(word) {
			if item = strings.Trim(item, "'"); IsLink(item) {
				r.links = append(r.links, item)
			} else if looksLikeSum(item) {
				err = cmp.Or(err, r.addSum(item))
			}
		}
	}
	return r, err
}

// outputName is the name that a word of a curl or wget command gives its file, or empty.
func outputName(program, before, word string) string {
	short, long := "o", "--output"
	if program == "wget" {
		short, long = "O", "--output-document"
	}
	if before == long || shortValue(before, short) == "" && strings.HasPrefix(before, "-") && !strings.HasPrefix(before, "--") && strings.HasSuffix(before, short) {
		return word
	}
	if name, given := strings.CutPrefix(word, long+"="); given {
		return name
	}
	return shortValue(word, short)
}

// shortValue is what follows a flag in one word, as in -qOs1.fq. Only common flags that take no value may come before it.
func shortValue(word, flag string) string {
	flags, isFlag := strings.CutPrefix(word, "-")
	if value, given := strings.CutPrefix(strings.TrimLeft(flags, "cfkLqsSv"), flag); isFlag && given {
		return value
	}
	return ""
}

// items splits at commas and semicolons, other than those that seem to be part of a URL.
func items(word string) (found []string) {
	word = strings.TrimRight(word, ",;")
	link := -1 // where the last item begins, if it is one
	for start := 0; start <= len(word); {
		end := len(word)
		if length := strings.IndexAny(word[start:], ",;"); length >= 0 {
			end = start + length
		}
		switch item := word[start:end]; {
		case IsLink(strings.TrimLeft(item, "'")):
			found, link = append(found, item), start
		case link >= 0 && !looksLikeSum(strings.Trim(item, "'")):
			found[len(found)-1] = word[link:end]
		default:
			found, link = append(found, item), -1
		}
		start = end + 1
	}
	return found
}
