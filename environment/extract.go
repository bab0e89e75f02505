package environment

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"omicos/internal/human"
	"omicos/internal/safepath"
)

const (
	archiveRoot = "python"
	// terminfo has names that differ only by case in every Linux build, and the system's own serves instead.
	terminfo = archiveRoot + "/share/terminfo/"
)

type bounds struct {
	bytes, fileBytes int64
	entries, paths   int
}

func archiveBounds() bounds { return bounds{2 << 30, 256 << 20, 20_000, 40_000} }

func checkPath(name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }) {
		return errors.New("its path is not plain ASCII")
	}
	if path.Clean(name) != name || !strings.HasPrefix(name+"/", archiveRoot+"/") {
		return errors.New("its path leaves python/")
	}
	return nil
}

// extraction unpacks one archive. It makes links last, so nothing is written through one.
type extraction struct {
	folder string
	limits bounds
	bytes  int64
	// seen is by lower-case path.
	seen  map[string]member
	links map[string]string
}

type member struct {
	name string
	// kind is zero for a folder that only its content has named so far.
	kind byte
}

// extract unpacks a tar.gz into folder/python.
func extract(ctx context.Context, archive io.Reader, folder string, limits bounds) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return fmt.Errorf("the archive is not a tar.gz: %w", err)
	}
	stream := bufio.NewReaderSize(io.LimitReader(unzipped, limits.bytes+limits.fileBytes+1<<20), 256<<10)
	if start, _ := stream.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		return errors.New("the archive is compressed twice")
	}
	x, entries := extraction{folder: folder, limits: limits, seen: map[string]member{}, links: map[string]string{}}, tar.NewReader(stream)
	for count := 1; ctx.Err() == nil; count++ {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return x.link()
		case err != nil:
			return fmt.Errorf("the archive is not a whole tar.gz: %w", err)
		case count > limits.entries:
			return fmt.Errorf("the archive has more than %s entries", human.Thousands(limits.entries))
		}
		if err := x.add(header, entries); err != nil {
			return fmt.Errorf("the archive's entry %.200q is refused: %w", header.Name, err)
		}
	}
	return context.Cause(ctx)
}

func (x *extraction) add(header *tar.Header, content io.Reader) error {
	name := strings.TrimSuffix(strings.TrimPrefix(header.Name, "./"), "/")
	if header.Typeflag == tar.TypeXGlobalHeader || header.Typeflag == tar.TypeDir && (name == "" || name == ".") {
		return nil
	}
	if err := checkPath(name); err != nil {
		return err
	}
	if strings.HasPrefix(name, terminfo) {
		return x.count(header.Size)
	}
	if err := x.claim(name, header.Typeflag); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return nil
	case tar.TypeReg:
		return x.write(name, header.Mode, header.Size, content)
	case tar.TypeSymlink:
		x.links[name] = header.Linkname
		return nil
	case tar.TypeLink:
		source := strings.TrimPrefix(header.Linkname, "./")
		if x.seen[strings.ToLower(source)] != (member{source, tar.TypeReg}) {
			return errors.New("it is a hard link to no earlier file")
		}
		file, err := os.Open(filepath.Join(x.folder, source))
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		return x.write(name, int64(info.Mode()), info.Size(), file)
	}
	return errors.New("it is a device, a FIFO or another special file")
}

// claim notes a path, and makes the folders that it implies.
func (x *extraction) claim(name string, kind byte) error {
	isFolder := func(kind byte) bool { return kind == 0 || kind == tar.TypeDir }
	key := strings.ToLower(name)
	switch earlier, known := x.seen[key]; {
	case known && earlier.name != name:
		return fmt.Errorf("it differs only by case from %s", earlier.name)
	case known && kind == 0 && !isFolder(earlier.kind):
		return fmt.Errorf("it lies under %s, which is no folder", name)
	case known && kind == 0:
		return nil
	case known && (earlier.kind != 0 || kind != tar.TypeDir):
		return errors.New("it is there twice")
	case known:
		x.seen[key] = member{name, kind}
		return nil
	}
	if x.seen[key] = (member{name, kind}); len(x.seen) > x.limits.paths {
		return fmt.Errorf("there are more than %s paths", human.Thousands(x.limits.paths))
	}
	if name != archiveRoot {
		if err := x.claim(path.Dir(name), 0); err != nil {
			return err
		}
	} else if !isFolder(kind) {
		return errors.New("it is no folder")
	}
	if !isFolder(kind) {
		return nil
	}
	return os.Mkdir(filepath.Join(x.folder, name), 0o700)
}

func (x *extraction) count(size int64) error {
	if size > x.limits.fileBytes {
		return fmt.Errorf("it is larger than %s", human.Bytes(x.limits.fileBytes))
	}
	if x.bytes += size; x.bytes > x.limits.bytes {
		return fmt.Errorf("the files are larger than %s together", human.Bytes(x.limits.bytes))
	}
	return nil
}

func (x *extraction) write(name string, mode, size int64, content io.Reader) error {
	if err := x.count(size); err != nil {
		return err
	}
	return create(filepath.Join(x.folder, name), 0o600|os.FileMode(mode&0o100), content)
}

func create(path string, mode os.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (x *extraction) link() error {
	for name, target := range x.links {
		if err := os.Symlink(target, filepath.Join(x.folder, name)); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(filepath.Join(x.folder, archiveRoot))
	if err != nil {
		return errors.New("the archive has no folder python/")
	}
	defer func() { _ = root.Close() }()
	for name, target := range x.links {
		_, err := root.Stat(strings.TrimPrefix(name, archiveRoot+"/"))
		reached, _ := filepath.EvalSymlinks(filepath.Join(x.folder, name))
		parent, _ := filepath.EvalSymlinks(filepath.Join(x.folder, path.Dir(name)))
		if _, above := safepath.Within(reached, parent); err != nil || above {
			return fmt.Errorf("the archive's link %s to %.200q escapes, dangles or loops", name, target)
		}
	}
	return nil
}
