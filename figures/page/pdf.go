package page

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode/utf16"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
	"golang.org/x/image/font"

	"omicos/figures/page/corefont"
	"omicos/figures/page/typeface"
)

func (p *Plan) pdf(ctx context.Context, notes *Notes) ([]byte, error) {
	placed, originals := make([]*stream, len(p.Panels)), make([]*stream, len(p.Panels))
	if err := p.each(ctx, func(i int, _ Panel) (err error) {
		if notes != nil {
			originals[i] = attached(p.pictures[i].data)
		}
		placed[i], err = p.pictures[i].object()
		return err
	}); err != nil {
		return nil, err
	}
	scale, top := pointsPerInch/p.dpi(), float64(p.Height)
	content := fmt.Appendf(nil, "%.9f 0 0 %.9[1]f 0 0 cm 1 g 0 0 %d %d re f 0 g\n", scale, p.Width, p.Height)
	objects := dict{}
	var used []typeface.Glyph
	for i, panel := range p.Panels {
		box := panel.fit(p.pictures[i].size)
		objects[fmt.Sprint("P", i)] = placed[i]
		content = fmt.Appendf(content, "q %scm /P%d Do Q\n", numbers(box.Size().X, 0, 0, box.Size().Y, box.Min.X, top-box.Max.Y), i)
		if glyphs, _, _ := p.Face.Set(panel.Label); glyphs != nil {
			content = fmt.Appendf(content, "BT /F %d Tf %d %d Td <", labelSize, panel.X, p.Height-panel.Y-labelBaseline)
			for _, glyph := range glyphs {
				content = fmt.Appendf(content, "%04x", p.Face.Code(glyph))
			}
			content, used = append(content, "> Tj ET\n"...), append(used, glyphs...)
		}
	}
	resources := dict{"XObject": objects}
	if used != nil {
		labels, err := embedFont(p.Face, used)
		if err != nil {
			return nil, err
		}
		resources["Font"] = dict{"F": labels}
	}
	catalog := onePage(float64(p.Width)*scale, top*scale, resources, content)
	trailer := dict{"Root": &stream{Object: catalog}}
	if notes != nil {
		catalog["Names"] = dict{"EmbeddedFiles": dict{"Names": p.attachments(notes, originals)}}
		trailer["Info"] = &stream{Object: dict{
			"Title": text(notes.Title), "Subject": text(notes.Caption), "Producer": text("omicos"), "CreationDate": types.StringLiteral("D:" + notes.Date + "Z"),
		}}
	}
	return writePDF(trailer), nil
}

// onePage is the catalog of a PDF.
func onePage(width, height float64, resources dict, content []byte) dict {
	pages := &stream{}
	pages.Object = dict{"Type": name("Pages"), "Count": whole(1), "Kids": array{&stream{Object: dict{
		"Type": name("Page"), "Parent": pages, "MediaBox": reals(0, 0, width, height), "Resources": resources, "Contents": deflated(dict{}, content),
	}}}}
	return dict{"Type": name("Catalog"), "Pages": pages}
}

// alone is a PDF of nothing but the picture's form.
func (p picture) alone() []byte {
	content := []byte(numbers(p.size.X, 0, 0, p.size.Y, 0, 0) + "cm /P Do")
	return writePDF(dict{"Root": &stream{Object: onePage(p.size.X, p.size.Y, dict{"XObject": dict{"P": p.form}}, content)}})
}

func attached(file []byte) *stream {
	return deflated(dict{"Type": name("EmbeddedFile"), "Params": dict{"Size": whole(len(file))}}, file)
}

func (p *Plan) attachments(notes *Notes, originals []*stream) (names array) {
	files := map[string]*stream{"provenance.json": attached(notes.Provenance), "font-licence.txt": attached([]byte(p.Face.Licence))}
	for i, picture := range p.pictures {
		files[fmt.Sprintf("panel-%02d.%s", i+1, picture.format)] = originals[i]
		if picture.addedFonts != nil {
			files["standard-fonts-licence.txt"] = attached([]byte(corefont.Licence))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		spec := dict{"Type": name("Filespec"), "F": types.StringLiteral(file), "UF": text(file), "EF": dict{"F": files[file]}}
		names = append(names, types.StringLiteral(file), &stream{Object: spec})
	}
	return names
}

// embedFont makes a font of two-byte codes, which has at least some glyphs.
func embedFont(face *typeface.Face, glyphs []typeface.Glyph) (*stream, error) {
	program, fontName, err := face.Embed(glyphs)
	if err != nil {
		return nil, err
	}
	bounds, err := face.Bounds(nil, typeface.Em, font.HintingNone)
	if err != nil {
		return nil, err
	}
	var widths array
	characters := []byte("/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n/CMapName /Labels def /CMapType 2 def\n" +
		"1 begincodespacerange <0000> <ffff> endcodespacerange\n")
	seen := map[int]bool{}
	for _, glyph := range glyphs {
		if code := face.Code(glyph); !seen[code] {
			seen[code], widths = true, append(widths, whole(code), array{whole(glyph.Advance)})
			characters = fmt.Appendf(characters, "1 beginbfchar <%04x> <", code)
			for _, unit := range utf16.AppendRune(nil, glyph.Character) {
				characters = fmt.Appendf(characters, "%04x", unit)
			}
			characters = append(characters, "> endbfchar\n"...)
		}
	}
	characters = append(characters, "endcmap CMapName currentdict /CMap defineresource pop end end\n"...)
	const usualStem = 120
	descriptor := dict{
		"Type": name("FontDescriptor"), "FontName": name(fontName), "Flags": whole(symbolic), "ItalicAngle": whole(0), "StemV": whole(usualStem),
		"FontBBox": array{whole(bounds.Min.X), whole(-bounds.Max.Y), whole(bounds.Max.X), whole(-bounds.Min.Y)},
		"Ascent":   whole(-bounds.Min.Y), "Descent": whole(-bounds.Max.Y), "CapHeight": whole(-bounds.Min.Y),
	}
	outlines := dict{
		"Type": name("Font"), "BaseFont": name(fontName), "FontDescriptor": &stream{Object: descriptor}, "W": widths,
		"CIDSystemInfo": dict{"Registry": types.StringLiteral("Adobe"), "Ordering": types.StringLiteral("Identity"), "Supplement": whole(0)},
	}
	if face.CFF {
		kind := map[bool]name{false: "OpenType", true: "CIDFontType0C"}[face.KeyedByCID()]
		outlines["Subtype"], descriptor["FontFile3"] = name("CIDFontType0"), deflated(dict{"Subtype": kind}, program)
	} else {
		outlines["Subtype"], outlines["CIDToGIDMap"] = name("CIDFontType2"), name("Identity")
		descriptor["FontFile2"] = deflated(dict{"Length1": whole(len(program))}, program)
	}
	return &stream{Object: dict{
		"Type": name("Font"), "Subtype": name("Type0"), "BaseFont": name(fontName), "Encoding": name("Identity-H"),
		"DescendantFonts": array{&stream{Object: outlines}}, "ToUnicode": deflated(dict{}, characters),
	}}, nil
}
