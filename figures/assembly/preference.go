package assembly

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"path/filepath"

	"omicos/figures/page"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// The values of Settings.Attachments.
const (
	WithProvenance = "provenance"
	WithNothing    = "none"
)

const maxPreferences = 100

// Settings are the choices of an export.
type Settings struct {
	// DPI is how many of the layout's pixels make an inch. Zero gives the layout's own width in print.
	DPI         int    `json:"dpi,omitzero"`
	Attachments string `json:"attachments"`
	Font        Font   `json:"font,omitzero"`
}

// Font is a font of the project. Zero is the bundled one.
type Font struct {
	Path               string `json:"path"`
	SHA256             string `json:"sha256"`
	LicenseDeclaration string `json:"licenseDeclaration"`
}

// check reads no font.
func (s Settings) check() error {
	const longestDeclaration, longestPath = 20_000, 4096
	switch hash, err := hex.DecodeString(s.Font.SHA256); {
	case s.DPI != 0 && (s.DPI < page.MinDPI || s.DPI > page.MaxDPI):
		return op.Errorf(op.Invalid, "dpi must be 72 to 1,200, not %d", s.DPI)
	case s.Attachments != WithProvenance && s.Attachments != WithNothing:
		return op.Errorf(op.Invalid, "attachments must be provenance or none, not %q", s.Attachments)
	case s.Font == Font{}:
		return nil
	case err != nil || len(hash) != 32:
		return op.Errorf(op.Invalid, "a font needs its SHA-256, as sha256sum prints it")
	}
	return cmp.Or(record.CheckText("the font's path", s.Font.Path, 1, longestPath),
		record.CheckText("the font's licence declaration", s.Font.LicenseDeclaration, 1, longestDeclaration))
}

// Named is Settings under a name.
type Named struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Settings    Settings `json:"settings"`
}

// Preference is settings kept for later exports. It is never consent to one.
type Preference struct {
	record.Meta
	Named
	Archived bool `json:"archived"`
}

// PreferenceDraft makes a preference, or edits one.
type PreferenceDraft struct {
	record.Edit
	Named
}

// Archiving archives a preference, or restores it, with its last saved values.
type Archiving struct {
	record.Edit
	Archived bool `json:"archived"`
}

var preferences = record.Shelf[*Preference]{Table: store.Table[*Preference]{Kind: "publication preference", KeepHistory: true}, Text: searchedPreference}

func searchedPreference(p *Preference) []string { return []string{p.ID, p.Name, p.Description} }

func (s *Service) registerPreferences(r op.Registry) {
	OpPreferences.Handle(r, func(_ op.Call, in record.Query) (store.Page[*Preference], error) {
		return preferences.Read(s.host.Ledger, in, nil)
	})
	OpSavePreference.Handle(r, func(call op.Call, in PreferenceDraft) (*Preference, error) {
		const longestName, longestDescription = 200, 10_000
		return preferences.Save(call, s.host.Ledger, in.Edit, in.Named, func(tx store.Tx, p *Preference) error {
			if p.Named = in.Named; in.ID == "" && preferences.Count(tx) >= maxPreferences {
				return op.Errorf(op.Invalid, "a project has at most %d preferences, archived ones included; edit one of them", maxPreferences)
			}
			return cmp.Or(record.CheckText("name", in.Name, 1, longestName), record.CheckText("description", in.Description, 0, longestDescription), in.Settings.check())
		})
	})
	OpArchive.Handle(r, func(call op.Call, in Archiving) (*Preference, error) {
		if in.ID == "" {
			return nil, op.Errorf(op.Invalid, "name the preference by its ID")
		}
		return preferences.Change(call, s.host.Ledger, in.Edit, in.Archived, func(_ store.Tx, p *Preference) error {
			p.Archived = in.Archived
			return nil
		})
	})
}

// checkLink refuses settings that are not those of the revision named.
func (s *Service) checkLink(link store.Header, settings Settings) error {
	if link == (store.Header{}) {
		return nil
	}
	preference, err := one(preferences, s.host.Ledger, Ref{link.ID, link.Revision})
	if err == nil && (preference.Header != link || preference.Settings != settings) {
		return op.Errorf(op.Conflict, "these are not the settings of revision %d of the preference %s", link.Revision, preference.Name)
	}
	return err
}

// Hashed gives a font that has no hash that of its file now, in the project at root.
func (f Font) Hashed(ctx context.Context, root string) (Font, error) {
	if f.Path == "" || f.SHA256 != "" {
		return f, nil
	}
	path := f.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	entry, err := new(filehash.Cache).Sum(ctx, path)
	if f.SHA256 = entry.SHA256; err != nil {
		return f, fmt.Errorf("the font %s: %w", f.Path, err)
	}
	return f, nil
}
