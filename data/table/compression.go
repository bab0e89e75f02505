package table

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const copyAgain = "copy or download it again"

func cutShort(sign string, arguments ...any) error {
	return fmt.Errorf("the file is truncated (%s); %s", fmt.Sprintf(sign, arguments...), copyAgain)
}

// explained words a decoder's failure.
func explained(format string, err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort("its %s data ends early", format)
	case err == nil || errors.Is(err, io.EOF):
		return err
	}
	return fmt.Errorf("its %s data is damaged (%v); %s", format, err, copyAgain)
}

func compressionOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case bytes.HasPrefix(head, []byte("BZh")) && bytes.Index(head, []byte("1AY&SY")) == 4:
		return "bzip2"
	}
	return ""
}

func decompressed(source content, compression string) content {
	return &decoded{source: source, decode: func(in io.Reader) (_ io.Reader, err error) {
		var out io.Reader
		switch compression {
		case "gzip":
			out, err = gzip.NewReader(in)
		case "zstd":
			out, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		default:
			out = bzip2.NewReader(in)
		}
		return readerFunc(func(p []byte) (int, error) {
			n, err := out.Read(p)
			return n, explained(compression, err)
		}), explained(compression, err)
	}}
}

// bgzipDamage looks for the empty block that ends a bgzip file. Without that check, one cut between two blocks passes for whole.
func bgzipDamage(file *io.SectionReader, head []byte) error {
	const lastBlock = "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00\x1b\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	if len(head) < 16 || string(head[:4]) != lastBlock[:4] || string(head[12:16]) != lastBlock[12:16] {
		return nil
	}
	if !bytes.HasSuffix(ending(file, file.Size(), int64(len(lastBlock))), []byte(lastBlock[10:])) {
		return cutShort("it lacks bgzip's end marker")
	}
	return nil
}
