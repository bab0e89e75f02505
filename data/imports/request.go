package imports

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"omicos/internal/download"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/safepath"
)

const maxName = 240

// checkName keeps names that work on every system that the data may later be copied to.
func checkName(name string) error {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	device := slices.Contains([]string{"con", "prn", "aux", "nul"}, stem) ||
		len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && stem[3] >= '1' && stem[3] <= '9'
	var why string
	switch last, _ := utf8.DecodeLastRuneInString(name); {
	case name == "":
		return errors.New("the file needs a name; give one with --name")
	case len(name) > maxName || !utf8.ValidString(name):
		why = fmt.Sprintf("must be at most %d bytes of UTF-8", maxName)
	case name[0] == '.' || last == '.' || unicode.IsSpace(last):
		why = "may not begin with a dot, or end with a dot or a space"
	case strings.ContainsAny(name, `\|<>:"/?*`) || strings.ContainsFunc(name, unicode.IsControl):
		why = `may not hold a control character or any of \|<>:"/?*`
	case device || safepath.Reserved(name):
		why = "is reserved"
	default:
		return nil
	}
	return fmt.Errorf("the name %q %s; give another with --name", name, why)
}

func checkSum(sum *string, name string, size int) error {
	*sum = strings.ToLower(strings.TrimSpace(*sum))
	if raw, err := hex.DecodeString(*sum); *sum != "" && (err != nil || len(raw) != size) {
		return fmt.Errorf("an %s sum is %d hexadecimal digits", name, 2*size)
	}
	return nil
}

// destination is an existing folder that may be imported into.
type destination struct {
	path, shown   string
	device, inode uint64
}

func identity(info fs.FileInfo) (device, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return uint64(stat.Dev), stat.Ino //nolint:unconvert // Dev is narrower on macOS
}

func (s *Service) destination(call op.Call, directory string) (d destination, err error) {
	root := s.host.Project.Root
	if !filepath.IsAbs(directory) {
		directory = filepath.Join(root, directory)
	}
	d.path, err = filepath.EvalSymlinks(directory)
	info, statErr := os.Stat(directory)
	switch {
	case errors.Is(statErr, fs.ErrNotExist):
		return d, op.Errorf(op.NotFound, "the folder %s does not exist; make it first", directory)
	case err != nil || statErr != nil:
		return d, cmp.Or(statErr, err)
	case !info.IsDir():
		return d, op.Errorf(op.Invalid, "%s is not a folder; name the folder to import into, and the file with --name", directory)
	}
	shorten := func(path string) string {
		relative, _ := safepath.Within(root, filepath.Clean(path))
		return relative
	}
	if safepath.New(s.host.Project, call.Settings.Data).Private(d.path) || slices.ContainsFunc(strings.Split(shorten(d.path), "/"), safepath.Reserved) {
		return d, op.Errorf(op.Denied, "%s is not a place for data; choose another folder", directory)
	}
	d.shown = shorten(directory)
	d.device, d.inode = identity(info)
	return d, nil
}

// newRecord checks a request. The record that it returns has at least a name to blame.
func newRecord(request Request, to destination, limit int64) (record, error) {
	r := record{Facts: Facts{Request: request, Directory: to.shown, State: Queued}, Folder: to.path, FolderInode: to.inode}
	var err error
	if request.URL != "" {
		err = r.takeURL()
	} else if request.Source != Stdin {
		err = r.takeFile()
	}
	r.Target = filepath.Join(to.shown, r.Name)
	if size := cmp.Or(r.Total, r.ExpectedBytes); err == nil && size != nil {
		err = r.checkSize(*size, limit)
	}
	return r, cmp.Or(err, checkName(r.Name), checkSum(&r.ExpectedSHA256, "SHA-256", 32), checkSum(&r.ExpectedMD5, "MD5", 16))
}

func (r *record) takeURL() error {
	link, err := download.Parse(r.URL)
	if err != nil {
		return err
	}
	r.Source, r.Link, r.URL, r.Name = "", r.URL, download.Public(link), cmp.Or(r.Name, download.FileName(link))
	r.AllowedOrigins, err = download.Origins(link, r.AllowedOrigins)
	return err
}

func (r *record) takeFile() error {
	r.Name = cmp.Or(r.Name, filepath.Base(r.Source))
	switch info, err := os.Stat(r.Source); {
	case errors.Is(err, fs.ErrNotExist) || !filepath.IsAbs(r.Source):
		return fmt.Errorf("there is no file %s", r.Source)
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name its files, as in %[1]s/*", r.Source)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; pipe it in, with - as the source", r.Source)
	}
	r.SourceStamp, _ = filehash.StampOf(r.Source) // if it has just gone, opening it says so
	r.Total = new(r.SourceStamp.Size)
	return nil
}

// sameRequest reports whether two records would bring the same bytes from the same place.
func (r *record) sameRequest(other *record) bool {
	size := func(r *record) int64 { return *cmp.Or(r.ExpectedBytes, new(int64(-1))) }
	return r.Link == other.Link && r.Source == other.Source && r.SourceStamp == other.SourceStamp && size(r) == size(other) &&
		r.ExpectedSHA256 == other.ExpectedSHA256 && r.ExpectedMD5 == other.ExpectedMD5 && slices.Equal(r.AllowedOrigins, other.AllowedOrigins)
}

func (r *record) checkSize(size, limit int64) error {
	switch {
	case size < 0:
		return hopeless("a size cannot be negative")
	case size > limit:
		return hopeless("the file is over the limit of %.4g GiB; raise import_limit_gib under [data] in your config.toml", float64(limit)/(1<<30))
	case r.ExpectedBytes != nil && size != *r.ExpectedBytes:
		return hopeless("the file has %d bytes, not the expected %d", size, *r.ExpectedBytes)
	}
	return nil
}
