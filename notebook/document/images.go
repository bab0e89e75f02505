package document

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/kernel"
)

func (s *Service) images(_ op.Call, in ImagesInput) (found []kernel.Bundle, err error) {
	d, err := s.find(in.ID)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	content := d.content
	d.mu.Unlock()
	for _, address := range in.Addresses {
		if plain, err := url.PathUnescape(address); err == nil {
			address = plain
		}
		var image kernel.Bundle
		if name, attached := strings.CutPrefix(address, "attachment:"); !attached {
			image = s.readImage(filepath.Join(filepath.Dir(d.path), address))
		} else if at := content.Index(in.Cell); at >= 0 {
			image = content.Cells[at].Attachment(name)
		}
		if len(image) > 0 {
			found = append(found, image)
		}
	}
	return found, nil
}

// readImage returns nothing unless path is an image file in the project.
func (s *Service) readImage(path string) kernel.Bundle {
	mime := map[string]string{
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".svg": "image/svg+xml",
	}[strings.ToLower(filepath.Ext(path))]
	root, err := os.OpenRoot(s.project.Root)
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(path); mime == "" || err != nil || !info.Mode().IsRegular() || info.Size() > execution.MaxArtifactBytes {
		return nil
	}
	data, err := root.ReadFile(path)
	switch {
	case err != nil:
		return nil
	case kernel.IsTextual(mime):
		return kernel.Bundle{mime: jsonx.Raw(string(data))}
	}
	return kernel.Bundle{mime: jsonx.Raw(data)}
}
