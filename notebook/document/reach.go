package document

import (
	"path/filepath"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/secret"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// agentsOnly lists the notebooks that an agent has read and the owner has not opened.
var agentsOnly = store.Table[*store.Header]{Kind: "notebook that only agents have opened", Quiet: true}

// reachable holds an agent to the rules for files, each time, unless the owner has opened the notebook.
func (s *Service) reachable(call op.Call, reference string) error {
	path, err := s.pathOf(reference)
	if err != nil {
		return err
	} else if call.Role == op.Owner {
		return s.noteOwnersOpening(path)
	}
	known, listed := s.standing(path)
	if known && !listed {
		return nil
	}
	if _, err = safepath.New(s.project, call.Settings.Data).Resolve(path); err != nil {
		return err
	}
	if why := s.suspect(path); why != "" {
		return op.Errorf(op.Denied, "%q %s; its owner can open it for you", reference, why)
	} else if listed {
		return nil
	}
	return s.ledger.Update(func(tx store.Tx) error {
		if id := idOf(path); !revisions.Has(tx, id) && !agentsOnly.Has(tx, id) {
			return agentsOnly.Put(tx, &store.Header{ID: id})
		}
		return nil
	})
}

// standing reports whether a notebook has ever been read, and whether it is in agentsOnly.
func (s *Service) standing(path string) (known, listed bool) {
	_ = s.ledger.View(func(tx store.Tx) error {
		known, listed = revisions.Has(tx, idOf(path)), agentsOnly.Has(tx, idOf(path))
		return nil
	})
	return known, listed
}

func (s *Service) noteOwnersOpening(path string) error {
	if _, listed := s.standing(path); !listed {
		return nil
	}
	return s.ledger.Update(func(tx store.Tx) error { return agentsOnly.Delete(tx, idOf(path)) })
}

// suspect reads the file apart from the document, so that nothing of a refused one reaches the ledger.
func (s *Service) suspect(path string) (why string) {
	file := filepath.Join(s.project.Root, path)
	stamp := atomicfile.StampOf(file)
	if cleared, _ := s.cleared.Load(path); cleared == stamp {
		return ""
	}
	if why = secret.Suspect(path, ""); why != "" {
		return why
	}
	content, err := notebook.Read(file)
	if err != nil {
		return "" // loading it fails too, and says why
	}
	if why = secret.Suspect(path, wording(content)); why == "" {
		s.cleared.Store(path, stamp)
	}
	return why
}

// wording is all of a notebook that a tool gives as text, without the escapes that JSON has in sources and outputs.
func wording(content *notebook.Notebook) string {
	parts := []string{string(jsonx.Raw(content.Metadata.Without("widgets")))}
	for _, cell := range content.Cells {
		parts = append(parts, cell.Source(), string(jsonx.Raw(cell.Metadata())))
		for _, output := range cell.Outputs() {
			parts = append(append(parts, output.Text, output.ErrorValue), output.Traceback...)
			for mime := range output.Data {
				if kernel.IsTextual(mime) {
					text, _ := output.Data.Text(mime)
					parts = append(parts, text)
				}
			}
		}
	}
	return strings.Join(parts, "\n")
}
