package environment

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func file(name string, size int64) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeReg, Size: size, Mode: 0o6777}
}

func special(kind byte, name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: kind, Linkname: target}
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

func pack(headers ...tar.Header) []byte {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, header := range headers {
		_ = writer.WriteHeader(&header)
		_, _ = writer.Write(make([]byte, header.Size))
	}
	_ = writer.Close()
	return zipped(out.Bytes())
}

func TestArchivesThatAreRefused(t *testing.T) {
	a := file("python/a", 1)
	for _, c := range []struct {
		says    string
		archive []byte
	}{
		{"not plain ASCII", pack(file("python/é", 1))},
		{"leaves python/", pack(file("python/../a", 1))},
		{"leaves python/", pack(file("/python/a", 1))},
		{"leaves python/", pack(file("python3/a", 1))},
		{"there twice", pack(a, a)},
		{"only by case", pack(a, file("python/A", 1))},
		{"only by case", pack(file("python/lib/a", 1), file("python/Lib/b", 1))},
		{"a device", pack(special(tar.TypeChar, "python/a", ""))},
		{"a device", pack(special(tar.TypeBlock, "python/a", ""))},
		{"a FIFO", pack(special(tar.TypeFifo, "python/a", ""))},
		{"compressed twice", zipped(pack(a))},
		{"not a tar.gz", []byte("<html>Sign in</html>")},
		{"not a whole tar.gz", zipped([]byte("text"))},
		{"no folder python/", pack()},
		{"escapes", pack(special(tar.TypeSymlink, "python/a", "../python/b"), file("python/b", 1))},
		{"escapes", pack(special(tar.TypeSymlink, "python/a", os.TempDir()))},
		{"dangles", pack(special(tar.TypeSymlink, "python/a", "b"))},
		{"loops", pack(special(tar.TypeSymlink, "python/a", "b"), special(tar.TypeSymlink, "python/b", "a"))},
		{"loops", pack(special(tar.TypeSymlink, "python/lib/a", ".."))},
		{"is no folder", pack(special(tar.TypeSymlink, "python/a", ".."), file("python/a/b", 1))},
		{"is no folder", pack(special(tar.TypeSymlink, "python", "."))},
		{"no earlier file", pack(special(tar.TypeLink, "python/a", "../receipt.json"))},
		{"it is larger than", pack(file("python/a", 101))},
		{"together", pack(file("python/a", 100), special(tar.TypeLink, "python/b", "python/a"))},
		{"more than 3 entries", pack(a, file("python/b", 1), file("python/c", 1), file("python/d", 1))},
		{"more than 6 paths", pack(file("python/1/2/3/4/5/6", 1))},
	} {
		err := extract(t.Context(), bytes.NewReader(c.archive), t.TempDir(), bounds{150, 100, 3, 6})
		if err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("want %q, got %v", c.says, err)
		}
	}
}

func TestFilesAreOwnerOnlyAndHardLinksAreCopies(t *testing.T) {
	folder := t.TempDir()
	if err := extract(t.Context(), bytes.NewReader(pack(
		file("./python/bin/.a", 3), special(tar.TypeDir, "python/bin/", ""), special(tar.TypeLink, "python/b", "python/bin/.a"),
		special(tar.TypeSymlink, "python/bin/c", "../b"), file(terminfo+"e/x", 1), file(terminfo+"E/x", 1),
	)), folder, archiveBounds()); err != nil {
		t.Fatal(err)
	}
	original, _ := os.Stat(filepath.Join(folder, "python/bin/.a"))
	copied, err := os.Stat(filepath.Join(folder, "python/bin/c"))
	if err != nil || original.Mode() != 0o700 || copied.Mode() != 0o700 || copied.Size() != 3 || os.SameFile(original, copied) {
		t.Errorf("%v, %v, %v", original, copied, err)
	}
}
