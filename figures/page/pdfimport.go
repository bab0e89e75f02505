package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"omicos/figures/svg/shape"
)

// importPage makes a form, one unit square, of a PDF's only page.
func (p *picture) importPage(ctx context.Context) error {
	var page dict
	var inherited *model.InheritedPageAttrs
	source, err := pdfcpu.Read(ctx, bytes.NewReader(p.data), model.NewStatelessConfiguration())
	if err == nil {
		err = source.EnsurePageCount()
	}
	if err == nil && source.PageCount != 1 {
		return fmt.Errorf("its PDF has %d pages; save the panel alone", source.PageCount)
	} else if err == nil {
		page, _, inherited, err = source.PageDict(ctx, 1, false)
	}
	if err != nil {
		return fmt.Errorf("its PDF cannot be read: %w", err)
	}
	box := cmp.Or(inherited.CropBox, inherited.MediaBox)
	if box == nil || box.Width() <= 0 || box.Height() <= 0 {
		return errors.New("its PDF's page has no area")
	}
	size := shape.Point{X: box.Width(), Y: box.Height()}
	m := shape.Translate(0.5, 0.5).Mul(shape.Rotate(-float64(inherited.Rotate) * math.Pi / 180)).
		Mul(shape.Scale(1/size.X, 1/size.Y)).Mul(shape.Translate(-box.Center().X, -box.Center().Y))
	if inherited.Rotate%180 != 0 {
		size.X, size.Y = size.Y, size.X
	}
	c := copier{XRefTable: source.XRefTable, copies: map[types.IndirectRef]*stream{}, added: map[string]bool{}}
	entries := formOf(box.Array(), m, c.copy(inherited.Resources))
	if group := page["Group"]; group != nil {
		entries["Group"] = c.copy(group)
	}
	p.size, p.addedFonts = size, slices.Sorted(maps.Keys(c.added))
	// A single stream need not be inflated, which for a large scatter plot is most of the work.
	if content, _, err := source.DereferenceStreamDict(page["Contents"]); err == nil && content != nil {
		entries["Filter"], entries["DecodeParms"] = c.copy(content.Dict["Filter"]), c.copy(content.Dict["DecodeParms"])
		p.form = &stream{entries, content.Raw}
		return c.err
	}
	content, err := source.PageContent(page, 1)
	p.form = deflated(entries, content)
	return cmp.Or(err, c.err)
}

func formOf(box array, m shape.Matrix, resources types.Object) dict {
	return dict{"Type": name("XObject"), "Subtype": name("Form"), "BBox": box, "Matrix": reals(m.A, m.B, m.C, m.D, m.E, m.F), "Resources": resources}
}

// copier takes objects out of a PDF. It keeps its first error.
type copier struct {
	*model.XRefTable
	copies map[types.IndirectRef]*stream
	// added are the standard fonts that it has embedded.
	added map[string]bool
	err   error
}

func (c *copier) copy(object types.Object) types.Object {
	switch object := object.(type) {
	case types.IndirectRef:
		if c.copies[object] == nil {
			c.copies[object] = &stream{}
			target, err := c.Dereference(object)
			if content, ok := target.(types.StreamDict); ok {
				target, c.copies[object].data = content.Dict, append([]byte{}, content.Raw...)
			}
			c.err = cmp.Or(c.err, err)
			c.copies[object].Object = c.copy(target)
		}
		return c.copies[object]
	case dict:
		entries := dict{}
		for key, value := range object {
			// These say who made the source and when, or lead back to its pages.
			if !slices.Contains([]string{"Metadata", "PieceInfo", "LastModified", "PTEX.InfoDict", "PTEX.FileName", "AF", "Parent"}, key) {
				entries[key] = c.copy(value)
			}
		}
		c.completeFont(object, entries)
		return entries
	case array:
		items := make(array, len(object))
		for i := range object {
			items[i] = c.copy(object[i])
		}
		return items
	}
	return object
}
