package page

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"omicos/figures/page/pngfile"
	"omicos/internal/testenv"
)

const side = 9

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	must(w.Write(data))
	_ = w.Close()
	return out.Bytes()
}

func words(values ...uint32) []byte { return must(binary.Append(nil, binary.BigEndian, values)) }

func packed(samples []int, depth int) []byte {
	row := make([]byte, (len(samples)*depth+7)/8)
	for bit := range len(samples) * depth {
		row[bit/8] |= byte(samples[bit/depth]>>(depth-1-bit%depth)&1) << (7 - bit%8)
	}
	return row
}

// makePNG encodes side×side pixels, with chunks before them.
func makePNG(kind, depth int, interlaced bool, pixels [][]int, chunks ...[]byte) []byte {
	passes, method := [][4]int{{0, 0, 1, 1}}, byte(0)
	if interlaced {
		passes, method = [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}, 1
	}
	var rows []byte
	for _, pass := range passes {
		for y := pass[1]; y < side; y += pass[3] {
			var row []int
			for x := pass[0]; x < side; x += pass[2] {
				row = append(row, pixels[y*side+x]...)
			}
			rows = slices.Concat(rows, []byte{0}, packed(row, depth))
		}
	}
	header := chunk("IHDR", append(words(side, side), byte(depth), byte(kind), 0, 0, method))
	return slices.Concat([]byte(pngfile.Signature), header, slices.Concat(chunks...), chunk("IDAT", zipped(rows)), chunk("IEND", nil))
}

func plainPNG(chunks ...[]byte) []byte {
	return makePNG(2, 8, false, slices.Repeat([][]int{{255, 255, 255}}, side*side), chunks...)
}

func imageIn(t *testing.T, all map[string]pdfStream) (colours, mask pdfStream) {
	for _, s := range all {
		if ref, masked := s.Dict["/SMask"].(string); masked {
			return s, all[ref]
		} else if s.Dict["/Subtype"] == "/Image" {
			colours = s
		}
	}
	if colours.Data == nil {
		t.Fatal("there is no image")
	}
	return colours, mask
}

// levels gives the samples of an image, scaled to 16 bits.
func levels(s pdfStream, channels int) (all []int) {
	depth, _ := s.Dict["/BitsPerComponent"].(float64)
	for row := range slices.Chunk(s.Data, len(s.Data)/side) {
		for i := range side * channels {
			value := 0
			for bit := i * int(depth); bit < (i+1)*int(depth); bit++ {
				value = value<<1 | int(row[bit/8]>>(7-bit%8)&1)
			}
			all = append(all, value*0xffff/(1<<int(depth)-1))
		}
	}
	return all
}

func TestEveryKindOfPNGKeepsItsSamples(t *testing.T) {
	t.Parallel()
	for kind, depths := range map[int][]int{0: {1, 2, 4, 8, 16}, 2: {8, 16}, 3: {1, 2, 4, 8}, 4: {8, 16}, 6: {8, 16}} {
		for _, depth := range depths {
			for variant := range 4 {
				if interlaced, keyed := variant&1 != 0, variant&2 != 0; !keyed || kind < 4 {
					t.Run(fmt.Sprint(kind, depth, interlaced, keyed), func(t *testing.T) { checkSamples(t, kind, depth, interlaced, keyed) })
				}
			}
		}
	}
}

func checkSamples(t *testing.T, kind, depth int, interlaced, keyed bool) {
	random, most := rand.New(rand.NewPCG(uint64(kind), uint64(depth))), 1<<depth-1
	pixels, channels := make([][]int, side*side), 1+kind&2
	var colours, alphas []int
	for i := range pixels {
		for range map[int]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind] {
			pixels[i] = append(pixels[i], random.IntN(most+1))
		}
		alpha, p := 0xffff, pixels[i]
		if kind == 3 {
			colours = append(colours, p[0]*257, (255-p[0])*257, 7*257)
		} else {
			for _, sample := range p[:channels] {
				colours = append(colours, sample*0xffff/most)
			}
		}
		switch {
		case kind >= 4:
			alpha = p[channels] * 0xffff / most
		case keyed && kind == 3:
			alpha = p[0] * 257
		case keyed && slices.Equal(p, pixels[0]):
			alpha = 0
		}
		alphas = append(alphas, alpha)
	}
	var chunks [][]byte
	key := packed(pixels[0], 16)
	if kind == 3 {
		var palette []byte
		for key = nil; len(key) <= most; key = append(key, byte(len(key))) {
			palette = append(palette, byte(len(key)), byte(255-len(key)), 7)
		}
		chunks = append(chunks, chunk("PLTE", palette))
	}
	if keyed {
		chunks = append(chunks, chunk("tRNS", key))
	}
	img, mask := imageIn(t, streams(t, must(export(t, single("", PNG, makePNG(kind, depth, interlaced, pixels, chunks...)), PDF, nil))))
	if got := levels(img, channels); !slices.Equal(got, colours) {
		t.Errorf("the colours are\n%v, not\n%v", got, colours)
	}
	if wanted := keyed || kind >= 4; wanted != (mask.Data != nil) || wanted && !slices.Equal(levels(mask, 1), alphas) {
		t.Errorf("the mask is %v, not %v", mask, alphas)
	}
}

func TestWhatAPNGDeclares(t *testing.T) {
	t.Parallel()
	profile := must(os.ReadFile("pngfile/sRGB.icc"))
	iccp := func(profile []byte) []byte { return chunk("iCCP", append([]byte("name\x00\x00"), zipped(profile)...)) }
	exif := func(turn byte) []byte {
		return chunk("eXIf", append([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), turn, 0, 0, 0, 0, 0, 0))
	}
	srgb, gamma := chunk("sRGB", []byte{2}), chunk("gAMA", words(50000))
	primaries := chunk("cHRM", words(31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000))
	grey := func(chunks ...[]byte) []byte {
		return makePNG(0, 8, false, slices.Repeat([][]int{{9}}, side*side), chunks...)
	}
	for name, c := range map[string]struct {
		file []byte
		says []string
	}{
		"nothing":           {plainPNG(chunk("tEXt", []byte("a\x00b")), chunk("prVt", nil)), []string{"/DeviceRGB", "unmanaged"}},
		"grey":              {grey(), []string{"/DeviceGray"}},
		"profile":           {plainPNG(iccp(profile), gamma, exif(1)), []string{"/ICCBased", "its own ICC profile"}},
		"sRGB":              {plainPNG(gamma, srgb, primaries), []string{"/ICCBased", "/Intent:/Saturation"}},
		"grey sRGB":         {grey(srgb), []string{"/ICCBased"}},
		"gamma":             {plainPNG(gamma), []string{"/CalRGB", "/Gamma:[2 2 2]", "/Matrix:[0.4123", "/WhitePoint:[0.9504", "D65 assumed"}},
		"grey gamma":        {grey(gamma), []string{"/CalGray", "/Gamma:2"}},
		"primaries":         {plainPNG(gamma, primaries), []string{"/Matrix:[0.5766", "its own primaries"}},
		"primaries alone":   {plainPNG(primaries), []string{"refused", "without a gamma"}},
		"both":              {plainPNG(iccp(profile), srgb), []string{"refused", "both"}},
		"repeated":          {plainPNG(gamma, gamma), []string{"refused", "repeats"}},
		"misordered":        {plainPNG(chunk("PLTE", []byte{0, 0, 0}), gamma), []string{"refused", "out of order"}},
		"animation":         {plainPNG(chunk("acTL", words(1, 0))), []string{"refused", "animation"}},
		"HDR":               {plainPNG(chunk("cICP", []byte{9, 16, 0, 1})), []string{"refused", "HDR"}},
		"turned":            {plainPNG(exif(6)), []string{"refused", "orientation is 6"}},
		"unknown":           {plainPNG(chunk("gaIN", nil)), []string{"refused", "unknown chunk"}},
		"wild gamma":        {plainPNG(chunk("gAMA", words(9000))), []string{"refused", "outside 0.1 to 10"}},
		"cut profile":       {plainPNG(iccp(profile[:500])), []string{"refused", "damaged"}},
		"huge profile":      {plainPNG(iccp(make([]byte, 5e6))), []string{"refused", "over 4 MB"}},
		"profile for other": {grey(iccp(profile)), []string{"refused", "does not match"}},
		"cut":               {plainPNG()[:60], []string{"refused", "cut short"}},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := single("a", PNG, c.file).Plan(t.Context(), PDF)
			if err != nil {
				testenv.Contains(t, "refused "+err.Error(), c.says...)
				return
			}
			pdf := must(plan.Export(t.Context(), nil))
			rendered(t, pdf)
			all := streams(t, pdf)
			img, _ := imageIn(t, all)
			testenv.Contains(t, fmt.Sprint(img.Dict, plan.Uses), c.says...)
			if space, _ := img.Dict["/ColorSpace"].([]any); c.says[0] == "/ICCBased" && !bytes.Equal(all[fmt.Sprint(space[1])].Data, profile) {
				t.Error("the profile is not the original")
			}
		})
	}
}

func TestBitmapsAreEmbeddedAsTheyAre(t *testing.T) {
	t.Parallel()
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 800, 400)), nil); err != nil {
		t.Fatal(err)
	}
	plan := must(single("", JPEG, photo.Bytes()).Plan(t.Context(), PDF))
	pdf := must(plan.Export(t.Context(), nil))
	if !bytes.Contains(pdf, photo.Bytes()) || plan.Uses[0].DPI != 144 {
		t.Error("the JPEG was changed, or is not at 144 dpi:", plan.Uses)
	}
	testenv.Contains(t, strings.Join(strings.Fields(string(tool(t, pdf, "pdfimages", "-list", "FILE"))), " "), "800 400 rgb 3 8 jpeg", "144 144")
}
