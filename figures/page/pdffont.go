package page

import (
	"cmp"
	"fmt"
	"maps"

	"omicos/figures/page/corefont"
)

// The flags of a font's descriptor.
const symbolic, latin = 4, 32

// completeFont embeds a standard font that the source leaves to its viewer, and refuses any other that is not embedded.
func (c *copier) completeFont(font, copied dict) {
	if font["Type"] != name("Font") || font["Subtype"] == name("Type0") || font["Subtype"] == name("Type3") {
		return
	}
	described, _ := c.DereferenceDict(font["FontDescriptor"])
	if described["FontFile"] != nil || described["FontFile2"] != nil || described["FontFile3"] != nil {
		return
	}
	base, _ := font["BaseFont"].(name)
	standard := corefont.Named(string(base))
	glyphs, flags := c.encoding(font, string(base))
	if standard == nil || font["Subtype"] != name("Type1") || glyphs == nil {
		c.refuseFont(fmt.Sprint("the font ", font["BaseFont"]))
		return
	}
	names, widths := array{whole(0)}, array{}
	for _, glyph := range glyphs {
		width, there := standard.Widths[glyph]
		if !there {
			c.refuseFont(fmt.Sprintf("a %s that has %.40q", base, glyph))
			return
		}
		names, widths = append(names, name(glyph)), append(widths, whole(width))
	}
	if font["Widths"] == nil {
		maps.Copy(copied, dict{"FirstChar": whole(0), "LastChar": whole(len(widths) - 1), "Widths": widths})
	}
	const usualStem = 80
	low, high := whole(standard.Box[1]), whole(standard.Box[3])
	copied["Encoding"], copied["FontDescriptor"] = dict{"Differences": names}, &stream{Object: dict{
		"Type": name("FontDescriptor"), "FontName": base, "Flags": flags, "ItalicAngle": whole(standard.Slant), "StemV": whole(usualStem),
		"FontBBox": reals(standard.Box...), "Ascent": high, "Descent": low, "CapHeight": high,
		"FontFile3": deflated(dict{"Subtype": name("Type1C")}, standard.Program()),
	}}
	c.added[string(base)] = true
}

func (c *copier) refuseFont(what string) {
	c.err = cmp.Or(c.err, fmt.Errorf("its PDF does not embed %s; in R, save it with cairo_pdf() or ggsave(device = cairo_pdf)", what))
}

// encoding names the glyph of each code of a standard font. It is nil if the font's encoding is unknown.
func (c *copier) encoding(font dict, base string) (glyphs *[256]string, flags whole) {
	glyphs, flags = corefont.Encoding(base), symbolic
	if glyphs == nil {
		glyphs, flags = corefont.Encoding("StandardEncoding"), latin
	}
	encoding, _ := c.Dereference(font["Encoding"])
	changes, _ := encoding.(dict)
	if changes != nil {
		encoding = changes["BaseEncoding"]
	}
	if named, ok := encoding.(name); ok && flags == latin {
		if glyphs = corefont.Encoding(string(named)); glyphs == nil {
			return nil, flags
		}
	}
	glyphs = new(*glyphs)
	differences, _ := c.DereferenceArray(changes["Differences"])
	code := 0
	for _, item := range differences {
		switch item := item.(type) {
		case whole:
			code = int(item)
		case name:
			if code >= 0 && code < len(glyphs) {
				glyphs[code] = string(item)
			}
			code++
		}
	}
	return glyphs, flags
}
