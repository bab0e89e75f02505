package execution

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/project"
	"omicos/kernel"
	"omicos/store"
)

const (
	inboxFolder   = "inbox"
	journalFormat = 2
)

// Journal is what a headless run leaves for a host to take into the history.
type Journal struct {
	Format      int                 `json:"format"`
	ID          string              `json:"id"`
	Environment *kernel.Environment `json:"environment"`
	Receipts    []Receipt           `json:"receipts"`
	// Copies are of figures whose receipts come another way.
	Copies []*copied `json:"copies,omitempty"`
	// Files has the bytes of the artifacts in both, by their hash.
	Files map[string][]byte `json:"files,omitempty"`
}

// Drop leaves the journal in a project. It needs no host and no lock.
func (j Journal) Drop(p project.Project) error {
	if err := p.MakePrivate(); err != nil {
		return err
	}
	return j.write(p)
}

func makeInbox(p project.Project) error {
	if err := os.Mkdir(p.Private(inboxFolder), 0o700); !os.IsExist(err) {
		return err
	}
	return nil
}

func (j Journal) write(p project.Project) error {
	if err := makeInbox(p); err != nil {
		return err
	}
	j.Format = journalFormat
	return atomicfile.WriteBytes(p.Private(inboxFolder, j.ID+".json"), jsonx.Raw(j), 0o600)
}

// TakeInJournals moves the journals of headless runs into the ledger. One that cannot be taken stays where it is.
func (s *Service) TakeInJournals() {
	s.intake.Lock()
	defer s.intake.Unlock()
	for _, inbox := range s.inboxes() {
		files, _ := os.ReadDir(inbox)
		for _, file := range files {
			if strings.HasSuffix(file.Name(), ".json") {
				if err := s.takeIn(filepath.Join(inbox, file.Name())); err != nil {
					log.Printf("journal %s: %v", file.Name(), err)
				}
			}
		}
	}
}

// inboxes are two if the state is kept apart, since a Slurm job reaches only the project.
func (s *Service) inboxes() []string {
	return slices.Compact([]string{s.ledger.Path(inboxFolder), project.Project{Root: s.project.Load().Root}.Private(inboxFolder)})
}

func (s *Service) takeIn(path string) error {
	var journal Journal
	data, err := os.ReadFile(path)
	if err == nil {
		err = jsonx.Unmarshal(data, &journal)
	}
	if err != nil {
		return err
	} else if journal.Format != journalFormat {
		return fmt.Errorf("it is in format %d, not %d", journal.Format, journalFormat)
	}
	for _, receipt := range journal.Receipts {
		err = cmp.Or(err, s.putFiles(receipt.Artifacts, journal.Files))
	}
	for _, c := range journal.Copies {
		err = cmp.Or(err, s.putFiles(c.Files, journal.Files))
	}
	if err != nil {
		return err
	}
	err = s.ledger.Update(func(tx store.Tx) error {
		for _, c := range journal.Copies {
			if !copies.Has(tx, c.ID) {
				if err := copies.Put(tx, c); err != nil {
					return err
				}
			}
		}
		for _, receipt := range journal.Receipts {
			// A host may have died between this commit and removing the file.
			if receipts.Has(tx, receipt.ID) || receipt.State.Active() {
				continue
			}
			r := &record{Receipt: receipt}
			r.Environment = journal.Environment
			if err := r.put(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.used.Bump()
	return os.Remove(path)
}
