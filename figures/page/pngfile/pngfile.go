// Package pngfile reads what a PNG declares about its colours, and refuses one whose look a page could not keep.
package pngfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Signature begins every PNG.
const Signature = "\x89PNG\r\n\x1a\n"

// maxSampleBytes bounds an image's decoded samples.
const maxSampleBytes = 96_000_000

// File is a PNG whose chunks have been checked.
type File struct {
	Width, Height, Depth int
	Colour               Colour
	// Plain, if set, is the compressed samples of an image with no alpha, palette or interlacing, which PDF takes as they are.
	Plain []byte
}

// Read checks the chunks of a PNG, and decodes no pixels.
func Read(data []byte) (f File, err error) {
	chunks, samples, err := split(data)
	if err != nil {
		return f, err
	}
	header := chunks["IHDR"]
	f.Width, f.Height, f.Depth = int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:])), int(header[8])
	const hasPalette, hasColour, hasAlpha = 1, 2, 4
	kind, interlaced := header[9], header[12] != 0
	f.Colour.Channels = 1 + int(kind&hasColour)
	channels := f.Colour.Channels
	if kind&hasAlpha != 0 || chunks["tRNS"] != nil {
		channels++
	} else if kind&hasPalette == 0 && !interlaced {
		f.Plain = samples
	}
	if float64(f.Width)*float64(f.Height)*float64(channels*max(1, f.Depth/8)) > maxSampleBytes {
		return f, errors.New("its samples take over 96 MB; save it smaller, or with 8 bits to a channel")
	} else if exif := chunks["eXIf"]; exif != nil {
		err = CheckExif(exif)
	}
	if err == nil {
		err = f.Colour.read(chunks)
	}
	return f, err
}

// split returns the chunks by name, and the image data joined.
func split(data []byte) (chunks map[string][]byte, samples []byte, err error) {
	rest, isPNG := bytes.CutPrefix(data, []byte(Signature))
	for chunks = map[string][]byte{}; chunks["IEND"] == nil; {
		if !isPNG || len(rest) < 12 || int(binary.BigEndian.Uint32(rest)) > len(rest)-12 {
			return nil, nil, errors.New("the PNG is cut short or damaged")
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		name, content := string(rest[4:8]), rest[8:end]
		if crc32.ChecksumIEEE(rest[4:end]) != binary.BigEndian.Uint32(rest[end:]) || len(chunks) == 0 && (name != "IHDR" || len(content) != 13) {
			return nil, nil, fmt.Errorf("the PNG is damaged in its %q chunk", name)
		} else if err := admit(name, chunks); err != nil {
			return nil, nil, err
		}
		if chunks[name], rest = content, rest[end+4:]; name == "IDAT" {
			samples = append(samples, content...)
		}
	}
	return chunks, samples, nil
}

func admit(name string, earlier map[string][]byte) error {
	among := func(names ...string) bool { return slices.Contains(names, name) }
	colour := among("iCCP", "sRGB", "gAMA", "cHRM")
	const lowerCase = 0x20
	switch {
	case (colour || among("IHDR", "PLTE", "tRNS", "eXIf")) && earlier[name] != nil:
		return fmt.Errorf("the PNG repeats its %s chunk; save it again", name)
	case colour && earlier["PLTE"] != nil, (colour || among("PLTE", "tRNS")) && earlier["IDAT"] != nil:
		return fmt.Errorf("the PNG has its %s chunk out of order; save it again", name)
	case among("acTL", "fcTL", "fdAT"):
		return errors.New("the PNG is an animation; save one frame")
	case among("cICP", "mDCV", "mDCv", "cLLI", "cLLi"):
		return fmt.Errorf("the PNG has the HDR chunk %s; save it as sRGB", name)
	case colour, among("IHDR", "PLTE", "tRNS", "IDAT", "IEND", "bKGD", "sBIT", "hIST", "sPLT", "tIME", "iDOT"):
	case name[0]&lowerCase == 0 || name[3]&lowerCase == 0:
		// By the PNG standard, only a chunk that is ancillary and safe to copy has no bearing on the pixels.
		return fmt.Errorf("the PNG has the unknown chunk %q, which may change how it looks; save it again", name)
	}
	return nil
}

// CheckExif refuses EXIF data that turns or mirrors its image, which some viewers obey and others do not.
func CheckExif(exif []byte) error {
	damaged := errors.New("its EXIF data is damaged; save it again")
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	var order binary.ByteOrder = binary.BigEndian
	if len(exif) < 8 {
		return damaged
	} else if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int(order.Uint32(exif[4:])) + 2
	if start > len(exif) {
		return damaged
	}
	const entrySize, orientationTag = 12, 0x0112
	end := start + entrySize*int(order.Uint16(exif[start-2:]))
	if end > len(exif) {
		return damaged
	}
	for entry := range slices.Chunk(exif[start:end], entrySize) {
		if turn := order.Uint16(entry[8:]); order.Uint16(entry) == orientationTag && turn != 1 {
			return fmt.Errorf("its EXIF orientation is %d; save it upright", turn)
		}
	}
	return nil
}
