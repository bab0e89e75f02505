// Package result turns what a tool returned into what a model can take: bounded text, and images.
package result

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/jsonx"
	"omicos/internal/project"
)

// The bounds of one result.
const (
	MaxText   = 40_000 // bytes
	MaxImages = 4
	// MaxImageBytes keeps an image under the 5 MB, in base64, that model providers take.
	MaxImageBytes = 3_700_000
)

// Result is a tool's answer to a model.
type Result struct {
	// Text is JSON, and stays valid when it is shortened. Each cut says what it left out.
	Text   string
	Images []Image
}

// Image is a PNG or JPEG file's content.
type Image struct {
	Mime string
	Data []byte
}

// Of renders the output of one of omicos's own tools, as a Go value or as JSON. The figures
// that it lists under "artifacts", as a receipt does, become images.
func Of(p project.Project, output any) (Result, error) {
	encoded, err := jsonx.Marshal(output)
	if err != nil {
		return Result{}, err
	}
	tree, err := parse(encoded)
	if err != nil {
		return Result{}, err
	}
	tree.thin()
	images, missing := figures(p, tree)
	if missing > 0 {
		tree.add("imagesLeftOut", fmt.Sprintf("%d; a result carries at most %d, as PNG or JPEG of up to %.1f MB. The files are at the artifacts' paths",
			missing, MaxImages, MaxImageBytes/1e6))
	}
	return Result{tree.within(MaxText), images}, nil
}

func figures(p project.Project, tree *node) (images []Image, missing int) {
	for _, artifact := range tree.member("artifacts").items() {
		path, mime := filepath.Clean(artifact.member("path").value()), artifact.member("mime").value()
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Root, path)
		}
		if !slices.Contains([]string{"image/png", "image/jpeg"}, mime) || !strings.HasPrefix(path, p.Private()+string(filepath.Separator)) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Size() <= MaxImageBytes && len(images) < MaxImages {
			if data, err := os.ReadFile(path); err == nil {
				images = append(images, Image{mime, data})
				continue
			}
		}
		missing++
	}
	return images, missing
}
