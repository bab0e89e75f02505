package assembly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omicos/figures/page"
	"omicos/figures/page/typeface"
	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/provenance"
	"omicos/store"
)

// UsualResolution is that of a PNG, in pixels to the inch.
const UsualResolution = 600

const (
	exportTime = 45 * time.Second
	scope      = "The layout, its review, and the bytes of its sources. It does not attest to the science, nor to all that the code read."
)

// Request is one export.
type Request struct {
	Ref
	// Path ends in .pdf, .svg or .png. It is from the project's folder, unless absolute.
	Path     string   `json:"path"`
	Settings Settings `json:"settings"`
	// Preference, if set, is the revision that Settings came from.
	Preference store.Header `json:"preference,omitzero"`
	Resolution int          `json:"resolution,omitzero"`
	// Unrecorded leaves a picture for a report out of the history.
	Unrecorded bool `json:"unrecorded,omitzero"`
}

// Format is that which the path's extension names.
func (r Request) Format() page.Format {
	return page.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(r.Path), ".")))
}

// Plan is all that an export will do. Its Request names one revision.
type Plan struct {
	Request
	Title    string     `json:"title"`
	Review   string     `json:"review"`
	WidthMM  float64    `json:"widthMm"`
	HeightMM float64    `json:"heightMm"`
	FontName string     `json:"fontName"`
	Panels   []page.Use `json:"panels"`
	// Integrity is NeedsReview if a figure has a newer revision than the one placed.
	Integrity string `json:"integrity"`
	Replaces  bool   `json:"replaces"`
}

// Confirmed is an export that the owner has agreed to.
type Confirmed struct {
	Request
	// Plan is the hash of what was shown.
	Plan string `json:"plan"`
}

// Confirm is the owner's yes to this very plan.
func (p Plan) Confirm() Confirmed { return Confirmed{p.Request, store.Hash(jsonx.Raw(p))} }

// Exported is a file that was written.
type Exported struct {
	Plan
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
}

// job is an export that is ready to be made.
type job struct {
	Plan
	sources  Integrity
	assembly *Assembly
	page     *page.Plan
	target   string
}

// prepared checks the font and every source, and lends the job to use, within the limits on time and on exports at once.
func (s *Service) prepared(call op.Call, in Request, use func(context.Context, job) error) (err error) {
	select {
	case s.exporting <- struct{}{}:
		defer func() { <-s.exporting }()
	default:
		return op.Errorf(op.Busy, "two exports are running; try again when one has ended")
	}
	ctx, cancel := context.WithTimeout(call, exportTime)
	defer cancel()
	j, err := s.prepare(ctx, call, in)
	if err == nil {
		err = use(ctx, j)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return op.Errorf(op.Failed, "the export took over %s, and nothing was written; rasterize the densest layers", exportTime)
	}
	return err
}

func (s *Service) prepare(ctx context.Context, call op.Call, in Request) (j job, err error) {
	if in.Resolution = cmp.Or(in.Resolution, UsualResolution); in.Resolution < page.MinDPI || in.Resolution > page.MaxDPI {
		return j, op.Errorf(op.Invalid, "the resolution must be 72 to 1,200, not %d", in.Resolution)
	} else if err := cmp.Or(in.Settings.check(), s.checkLink(in.Preference, in.Settings)); err != nil {
		return j, err
	} else if j.assembly, err = one(assemblies, s.host.Ledger, in.Ref); err != nil {
		return j, err
	}
	layout := j.assembly.Layout
	sheet := page.Page{Size: layout.Size, DPI: in.Settings.DPI, Resolution: in.Resolution}
	if err := s.awaitCopies(ctx, layout); err != nil {
		return j, err
	} else if j.sources, err = s.integrity(call, layout); err != nil {
		return j, err
	} else if sheet.Face, err = s.face(call, in.Settings.Font); err != nil {
		return j, err
	}
	for i, source := range j.sources.Sources {
		sheet.Panels = append(sheet.Panels, page.Panel{Frame: layout.Panels[i].Frame, Forms: source.forms})
	}
	if j.page, err = s.read.take(ctx, sheet, in.Format()); err != nil {
		return j, err
	}
	in.Ref = j.assembly.Ref()
	j.Plan = Plan{Request: in, Title: j.assembly.Title, Review: j.assembly.Review.State, FontName: sheet.Face.Name, Panels: j.page.Uses, Integrity: j.sources.State}
	j.WidthMM, j.HeightMM = sheet.Millimetres()
	j.target, j.Replaces, err = s.target(call, in.Path, layout)
	return j, err
}

func (s *Service) face(call op.Call, font Font) (*typeface.Face, error) {
	if font == (Font{}) {
		return typeface.Bundled()
	}
	data, err := s.readFile(call, font.Path, typeface.MaxBytes)
	if err != nil {
		return nil, err
	}
	face, err := typeface.Read(data, strings.ToLower(font.SHA256), font.LicenseDeclaration)
	if err != nil {
		return nil, op.Errorf(op.Invalid, "the font %s: %v", font.Path, err)
	}
	return face, nil
}

// target resolves where a file would be written, and reports whether one is there.
func (s *Service) target(call op.Call, path string, layout Layout) (resolved string, exists bool, err error) {
	paths := safepath.New(s.host.Project, call.Settings.Data)
	if !filepath.IsAbs(path) {
		path = filepath.Join(paths.Root(), path)
	}
	if resolved, err = safepath.Real(path); err != nil {
		return "", false, err
	} else if paths.Private(resolved) {
		return "", false, op.Errorf(op.Denied, "%s is in omicos's own folder; choose another", path)
	}
	for i, panel := range layout.Panels {
		if source, _ := paths.Resolve(panel.File); source == resolved {
			return "", false, op.Errorf(op.Invalid, "%s is the source of %s; choose another name", panel.File, page.Name(i, panel.Label))
		}
	}
	_, err = os.Stat(resolved)
	return resolved, err == nil, nil
}

func (s *Service) plan(call op.Call, in Request) (plan Plan, err error) {
	err = s.prepared(call, in, func(_ context.Context, j job) error {
		plan = j.Plan
		s.read.keep(j.page)
		return nil
	})
	return plan, err
}

func (s *Service) export(call op.Call, in Confirmed) (done Exported, err error) {
	if refusal := call.Reserved(op.HumanOnly); refusal != nil && in.Format() == page.PDF {
		return done, refusal
	}
	err = s.prepared(call, in.Request, func(ctx context.Context, j job) error {
		if j.Confirm() != in {
			return op.Errorf(op.Conflict, "something has changed since you confirmed the export; nothing was written, so export again")
		}
		file, err := j.page.Export(ctx, j.notes())
		if err != nil {
			return err
		}
		const anyone = 0o666
		done = Exported{j.Plan, store.Hash(file), len(file)}
		if err := os.MkdirAll(filepath.Dir(j.target), os.ModePerm); err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(j.target, file, anyone); err != nil || in.Unrecorded {
			return err
		}
		return provenance.RecordExport(call, s.host, j.export())
	})
	return done, err
}

func (j job) notes() *page.Notes {
	if j.Settings.Attachments == WithNothing {
		return nil
	}
	now := time.Now().UTC()
	export := map[string]any{"settings": j.Settings, "font": j.FontName, "fontSha256": j.page.Face.SHA256, "panels": j.Panels, "widthMm": j.WidthMM, "heightMm": j.HeightMM}
	if j.Preference.ID != "" {
		export["preference"] = j.Preference
	}
	described := jsonx.Raw(map[string]any{
		"schema": "omicos.assembly/1", "assembly": j.assembly, "scope": scope, "currentSourceIntegrity": j.sources, "exportedAt": now, "export": export,
	})
	_ = described.Indent(jsontext.WithIndent(" ")) // it is valid
	return &page.Notes{Title: j.Title, Caption: j.assembly.Caption, Date: now.Format("20060102150405"), Provenance: described}
}

func (j job) export() provenance.Export {
	export := provenance.Export{
		Path: j.target, Command: []string{"figure", "assembly", "export", fmt.Sprintf("%.8s", j.ID), j.Path, "--revision", strconv.Itoa(j.Revision)},
	}
	for i, source := range j.sources.Sources {
		if source.File != "" {
			export.Files = append(export.Files, source.File)
		} else {
			export.Figures = append(export.Figures, provenance.Shown{Execution: source.Execution, As: page.Name(i, j.Panels[i].Label)})
		}
	}
	return export
}
