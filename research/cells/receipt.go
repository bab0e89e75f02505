package cells

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"omicos/execution"
	"omicos/internal/jsonx"
	"omicos/kernel"
	"omicos/kernel/usage"
)

func mimeOf(file string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")); extension {
	case "png", "jpeg", "gif", "webp", "tiff", "bmp":
		return "image/" + extension
	case "jpg":
		return "image/jpeg"
	case "tif":
		return "image/tiff"
	case "svg":
		return "image/svg+xml"
	case "pdf":
		return "application/pdf"
	}
	return "application/octet-stream"
}

func isFigure(output kernel.Output) bool {
	return slices.ContainsFunc(galleryMimes, func(mime string) bool { return output.Data[mime] != nil })
}

var galleryMimes = []string{"image/png", "image/jpeg", "image/svg+xml", "application/pdf"}

// keepReceipt adds the run to the history. Its figures are the registered files, in place of those that it showed.
func (s *Service) keepReceipt(r *run, outputs []kernel.Output, result kernel.Result) error {
	outputs = slices.DeleteFunc(slices.Clone(outputs), isFigure)
	// Files that differ only in their extension are forms of one figure.
	figures := map[string]kernel.Bundle{}
	for _, artifact := range r.made {
		mime, stem := mimeOf(artifact.Path), strings.TrimSuffix(artifact.Path, path.Ext(artifact.Path))
		if !slices.Contains(galleryMimes, mime) {
			continue
		}
		data, err := readRegular(r.path(artifact.Path), execution.MaxArtifactBytes)
		if err != nil {
			r.warn("%s is not in the gallery: %v", artifact.Path, err)
			continue
		}
		if figures[stem] == nil {
			figures[stem] = kernel.Bundle{"text/plain": jsonx.Raw(artifact.Path)}
			outputs = append(outputs, kernel.Output{Type: kernel.DisplayData, Data: figures[stem]})
		}
		if kernel.IsTextual(mime) {
			figures[stem][mime] = jsonx.Raw(string(data))
		} else {
			figures[stem][mime] = jsonx.Raw(base64.StdEncoding.EncodeToString(data))
		}
	}
	r.receipt.Trace = r.trace(s.host.Project.Root, result.Used)
	_, put, err := s.host.Executions.Import(r.receipt, slices.Values(outputs))
	if err != nil {
		return err
	}
	return s.host.Ledger.Update(put)
}

// trace joins the files that the script was seen to use, under their final names, with those that were hashed.
func (r *run) trace(root string, seen *usage.Record) *execution.Trace {
	used, places := cmp.Or(seen, new(usage.Record)), map[usage.Path]int{}
	for i := range used.Files {
		file := &used.Files[i]
		if claimed, renamed := r.renamed[file.Path]; renamed {
			*file = usage.File{Path: claimed, How: file.How}
		}
		places[file.Path] = i
	}
	for _, file := range r.hashed {
		if at, known := places[file.Path]; known {
			used.Files[at].Read, used.Files[at].Wrote = cmp.Or(file.Read, used.Files[at].Read), cmp.Or(file.Wrote, used.Files[at].Wrote)
		} else {
			file.How, places[file.Path] = usage.Declared, len(used.Files)
			used.Files = append(used.Files, file)
		}
	}
	trace := (&execution.Tracer{Root: root}).Next(r.receipt.ID, kernel.Result{Used: used})
	trace.Parameters = r.cell.Params
	return trace
}
