package report

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook"
)

const largestImage = 50_000_000

// imageTypes is in order of preference. PNG leads because an SVG of many points is slow to draw.
var imageTypes = []struct{ mime, extension string }{
	{"image/png", ".png"}, {"image/svg+xml", ".svg"}, {"image/jpeg", ".jpg"}, {"image/jpeg", ".jpeg"},
	{"image/gif", ".gif"}, {"image/webp", ".webp"},
}

func dataAddress(mime string, data []byte) string {
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// imageIn returns a bundle's image as a data address, or nothing.
func imageIn(forms kernel.Bundle) (mime, address string) {
	for _, t := range imageTypes {
		if data, ok := forms.Bytes(t.mime); ok {
			return t.mime, dataAddress(t.mime, data)
		}
	}
	return "", ""
}

// embed turns the address of an attachment or a local image into a data address.
func (r *report) embed(source string, cell notebook.Cell) (string, error) {
	if strings.HasPrefix(source, "data:") {
		return source, nil
	}
	name := source
	if unescaped, err := url.PathUnescape(source); err == nil {
		name = unescaped
	}
	if name, isAttached := strings.CutPrefix(name, "attachment:"); isAttached {
		if _, address := imageIn(cell.Attachment(name)); address != "" {
			return address, nil
		}
		return "", errors.New("the cell has no such attachment")
	}
	if isRemote(source) {
		return "", errors.New("it is on the web, so the report links to it")
	}
	// Notebooks written for GitHub add ?raw=true.
	name, _, _ = strings.Cut(name, "?")
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(r.Path), name)
	}
	address, err := embedFile(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return address, err
}

func isRemote(source string) bool {
	return strings.HasPrefix(source, "//") || strings.Contains(source, "://")
}

// embedFile takes only images, so that a notebook cannot draw other files into a report that is then shared.
func embedFile(path string) (string, error) {
	for _, t := range imageTypes {
		if !strings.EqualFold(filepath.Ext(path), t.extension) {
			continue
		}
		if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largestImage) {
			return "", fmt.Errorf("it is not a file of at most %s", human.Bytes(largestImage))
		}
		data, err := os.ReadFile(path)
		if err == nil && !strings.HasPrefix(http.DetectContentType(data), "image/") && !bytes.Contains(data, []byte("<svg")) {
			break // such as a link, with an image's name, to a key
		}
		return dataAddress(t.mime, data), err
	}
	return "", errors.New("it is not a PNG, JPEG, GIF, WebP or SVG file")
}
