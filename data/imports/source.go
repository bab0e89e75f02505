package imports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"

	"omicos/internal/download"
	"omicos/internal/filehash"
)

// openSource returns the source from the confirmed offset on, once it has shown that it is still the same.
func (a attempt) openSource() (source io.ReadCloser, err error) {
	switch {
	case a.remote():
		return a.openLink()
	case a.Source == Stdin:
		reader := a.feed.reader
		context.AfterFunc(a, func() { _ = reader.Close() })
		source = reader
	default:
		if source, err = openSteady(a.Source, a.SourceStamp); err != nil {
			return nil, err
		}
	}
	sum := sha256.New()
	if err := a.hashConfirmed(source, sum, io.Discard); err != nil || !a.confirms(sum) {
		_ = source.Close()
		return nil, cmp.Or(err, errSourceDiffers)
	}
	return source, nil
}

var errSourceDiffers = errors.New("the source is not what it was when the import began; cancel the import if it is paused, and start anew")

// steadyFile ends properly only if it has not changed while it was read.
type steadyFile struct {
	io.ReadCloser
	path  string
	stamp filehash.Stamp
}

func openSteady(path string, stamp filehash.Stamp) (io.ReadCloser, error) {
	if now, err := filehash.StampOf(path); err == nil && now != stamp {
		return nil, errSourceDiffers
	}
	file, err := os.Open(path)
	return steadyFile{file, path, stamp}, err
}

func (f steadyFile) Read(buffer []byte) (int, error) {
	n, err := f.ReadCloser.Read(buffer)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if now, _ := filehash.StampOf(f.path); now != f.stamp {
		err = hopeless("the source changed while it was copied; import it again when nothing writes to it")
	}
	return n, err
}

func (a attempt) openLink() (io.ReadCloser, error) {
	client, err := a.client()
	if err != nil {
		return nil, err
	}
	body, err := client.Get(a, download.Request{
		URL: a.Link, Origins: a.AllowedOrigins, Offset: a.Received, Total: *cmp.Or(a.Total, new(int64)), ETag: a.ETag,
	})
	if err != nil {
		return nil, err
	}
	var total *int64
	if body.Total >= 0 {
		total, err = new(body.Total), a.checkSize(body.Total, a.limit)
	} else if body.Unframed && a.ExpectedBytes == nil && a.verification() != Verified {
		err = hopeless("the server does not mark the end of the file, so a cut could not be noticed; give the file's size or sum")
	}
	if err == nil {
		err = a.save(records, func(r *record) { r.Total, r.ETag = total, body.ETag })
	}
	if err != nil {
		_ = body.Close()
		return nil, err
	}
	return body, nil
}
