package assembly

import (
	"slices"

	"omicos/feature"
	"omicos/figures/page"
	"omicos/figures/studio"
	"omicos/internal/op"
	"omicos/record"
	"omicos/store"
)

// The operations of the Figures pane and of omicos figure.
var (
	OpList    = op.Def[record.Query, store.Page[*Assembly]]{Name: "assembly.list", Class: op.Read}
	OpDetail  = op.Def[Ref, Detail]{Name: "assembly.detail", Class: op.Read}
	OpPicture = op.Def[PictureInput, Picture]{Name: "assembly.picture", Class: op.Read}
	OpSave    = op.Def[Draft, *Assembly]{Name: "assembly.save", Class: op.OwnerOnly}
	OpReview  = op.Def[record.Decision, *Assembly]{Name: "assembly.review", Class: op.HumanOnly}
	// OpPlan says what an export would do, for the owner to confirm.
	OpPlan = op.Def[Request, Plan]{Name: "assembly.plan", Class: op.OwnerOnly}
	// OpExport is human only for a PDF.
	OpExport = op.Def[Confirmed, Exported]{Name: "assembly.export", Class: op.OwnerOnly}

	OpPreferences    = op.Def[record.Query, store.Page[*Preference]]{Name: "preference.list", Class: op.Read}
	OpSavePreference = op.Def[PreferenceDraft, *Preference]{Name: "preference.save", Class: op.HumanOnly}
	OpArchive        = op.Def[Archiving, *Preference]{Name: "preference.archive", Class: op.HumanOnly}
)

// Detail is an assembly, and the state of its sources.
type Detail struct {
	Assembly  *Assembly `json:"assembly"`
	Integrity Integrity `json:"integrity"`
}

// Service is the assemblies in a host.
type Service struct {
	host feature.Host
	// exporting has a place for each export that may run at once.
	exporting chan struct{}
	read      planned
}

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host, exporting: make(chan struct{}, 2)} }

// Register implements feature.Service.
func (s *Service) Register(r op.Registry) {
	OpList.Handle(r, func(_ op.Call, in record.Query) (store.Page[*Assembly], error) {
		return assemblies.Read(s.host.Ledger, in, nil)
	})
	OpDetail.Handle(r, s.detail)
	OpPicture.Handle(r, s.picture)
	OpSave.Handle(r, s.save)
	OpReview.Handle(r, s.review)
	OpPlan.Handle(r, s.plan)
	OpExport.Handle(r, s.export)
	s.registerPreferences(r)
	s.registerTools(r)
}

func one[R record.Record](shelf record.Shelf[R], ledger *store.Store, ref Ref) (found R, err error) {
	if ref.ID == "" {
		return found, op.Errorf(op.Invalid, "name the %s by its ID", shelf.Kind)
	}
	records, err := shelf.Read(ledger, record.Query{ID: ref.ID, Revision: ref.Revision}, nil)
	if err != nil {
		return found, err
	}
	return records.Items[0], nil
}

func (s *Service) detail(call op.Call, ref Ref) (d Detail, err error) {
	if d.Assembly, err = one(assemblies, s.host.Ledger, ref); err == nil {
		d.Integrity, _ = s.integrity(call, d.Assembly.Layout) // each source holds its problem
	}
	return d, err
}

// pinned checks content, and names each source by its revision and hash.
func (s *Service) pinned(call op.Call, content Content) (Content, error) {
	if err := content.Check(); err != nil {
		return content, err
	}
	content.Layout.Panels = slices.Clone(content.Layout.Panels)
	for i, panel := range content.Layout.Panels {
		picture, err := s.picture(call, PictureInput{Origin: panel.Origin})
		if err != nil {
			return content, op.Errorf(op.CodeOf(err), "%s: %v", page.Name(i, panel.Label), err)
		}
		content.Layout.Panels[i].Origin = picture.Origin
	}
	return content, nil
}

func (s *Service) save(call op.Call, in Draft) (*Assembly, error) {
	// The refusal waits, since a retry gets its record back even if a source has gone meanwhile.
	content, refusal := s.pinned(call, in.Content)
	return assemblies.Save(call, s.host.Ledger, in.Edit, in.Content, func(_ store.Tx, a *Assembly) error {
		a.Content, a.Review = content, record.Review{State: record.Draft}
		return refusal
	})
}

func (s *Service) review(call op.Call, in record.Decision) (*Assembly, error) {
	const longestNote = 10_000
	seen, err := s.detail(call, Ref{in.ID, in.Revision})
	if err != nil {
		return nil, err
	}
	return assemblies.Change(call, s.host.Ledger, in.Edit, in, func(_ store.Tx, a *Assembly) (err error) {
		if a.Review, err = in.Review(call, a, longestNote, studio.Approved, studio.ChangesRequested, studio.Withdrawn); err != nil || in.State != studio.Approved {
			return err
		}
		for i, source := range seen.Integrity.Sources {
			if name := page.Name(i, a.Layout.Panels[i].Label); source.State != Verified {
				return op.Errorf(op.Conflict, "%s: %s; it cannot be approved until its sources are current and intact", name, source.Problem)
			} else if source.FigureID != "" && source.Review != studio.Approved {
				return op.Errorf(op.Conflict, "%s: its figure is %s; approve that, then save the assembly with its latest sources", name, source.Review)
			}
		}
		return nil
	})
}
