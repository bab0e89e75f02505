// Package raster decodes figures, scales them, and draws them with text.
package raster

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/webp"
)

// A small file can claim any size, so these are checked before decoding.
const (
	maxSide   = 1 << 15
	maxPixels = 50_000_000
)

var (
	// ErrFormat is returned for data that is not PNG, JPEG, GIF or WebP.
	ErrFormat = errors.New("not a PNG, JPEG or GIF image")
	// ErrTooLarge is returned for more than 50 megapixels, or 32,768 on a side.
	ErrTooLarge = errors.New("image too large to show")
)

type codec struct {
	header func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

// codecFor avoids [image.Decode], whose formats depend on what else is linked.
func codecFor(data []byte) (codec, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		return codec{png.DecodeConfig, png.Decode}, nil
	case bytes.HasPrefix(data, []byte("\xff\xd8")):
		return codec{jpeg.DecodeConfig, jpeg.Decode}, nil
	case bytes.HasPrefix(data, []byte("GIF8")):
		return codec{gif.DecodeConfig, gif.Decode}, nil
	case bytes.HasPrefix(data, []byte("RIFF")) && bytes.HasPrefix(data[min(8, len(data)):], []byte("WEBP")):
		return codec{webp.DecodeConfig, webp.Decode}, nil
	}
	return codec{}, ErrFormat
}

// File is an encoded image whose header has been checked.
type File struct {
	// Size is the width and height in pixels, both positive.
	Size  image.Point
	data  []byte
	codec codec
}

// Open reads only the header of data, which it keeps without copying.
func Open(data []byte) (File, error) {
	c, err := codecFor(data)
	if err != nil {
		return File{}, err
	}
	header, err := c.header(bytes.NewReader(data))
	if err != nil {
		return File{}, fmt.Errorf("damaged image: %w", err)
	}
	w, h := header.Width, header.Height
	if w <= 0 || h <= 0 {
		return File{}, errors.New("damaged image: it has no pixels")
	}
	if w > maxSide || h > maxSide || w*h > maxPixels {
		return File{}, fmt.Errorf("%w: %d×%d pixels", ErrTooLarge, w, h)
	}
	return File{Size: image.Pt(w, h), data: data, codec: c}, nil
}

// Decode returns the pixels; of an animation, the first frame.
func (f File) Decode() (image.Image, error) {
	img, err := f.codec.decode(bytes.NewReader(f.data))
	if err != nil {
		return nil, fmt.Errorf("damaged image: %w", err)
	}
	return img, nil
}
