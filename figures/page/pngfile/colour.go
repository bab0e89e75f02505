package pngfile

import (
	"bytes"
	"compress/zlib"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

//go:embed sRGB.icc
var sRGB []byte

const maxProfileBytes = 4_000_000

// Colour is what an image's samples mean. With neither Profile nor Gamma, it is unmanaged.
type Colour struct {
	// Channels is 1 for grey and 3 for RGB.
	Channels int
	Profile  []byte
	// Intent is the rendering intent, as PDF names it.
	Intent string
	// Gamma is the exponent that turns a sample into light.
	Gamma float64
	// White is in CIE XYZ, and Primaries holds the same for red, green and blue.
	White     [3]float64
	Primaries [9]float64
	// Assumed says that White and Primaries are those of sRGB, since the image gave none.
	Assumed bool
}

func (c Colour) String() string {
	switch {
	case c.Intent != "":
		return "sRGB"
	case c.Profile != nil:
		return "its own ICC profile"
	case c.Assumed:
		return fmt.Sprintf("gamma %.3g, with sRGB primaries and D65 assumed", c.Gamma)
	case c.Gamma != 0:
		return fmt.Sprintf("gamma %.3g, with its own primaries", c.Gamma)
	}
	return "unmanaged"
}

func (c *Colour) read(chunks map[string][]byte) (err error) {
	profile, standard, gamma, chromaticities := chunks["iCCP"], chunks["sRGB"], chunks["gAMA"], chunks["cHRM"]
	switch {
	case profile != nil && standard != nil:
		return errors.New("the PNG declares both an ICC profile and sRGB; save it with one")
	case profile != nil:
		if c.Profile, err = inflateProfile(profile); err != nil {
			return fmt.Errorf("its ICC profile is damaged: %w", err)
		}
		return c.CheckProfile()
	case standard != nil && (len(standard) != 1 || standard[0] > 3):
		return errors.New("the PNG is damaged in its sRGB chunk")
	case standard != nil:
		c.Profile, c.Channels = sRGB, 3
		c.Intent = []string{"Perceptual", "RelativeColorimetric", "Saturation", "AbsoluteColorimetric"}[standard[0]]
	case gamma != nil:
		return c.calibrate(gamma, chromaticities)
	case chromaticities != nil:
		return errors.New("the PNG declares primaries (cHRM) without a gamma; save it as sRGB")
	}
	return nil
}

func inflateProfile(chunk []byte) ([]byte, error) {
	_, compressed, _ := bytes.Cut(chunk, []byte{0, 0}) // after its name and the method
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxProfileBytes+1))
}

// CheckProfile checks the structure of Profile, and that it is for as many Channels.
func (c *Colour) CheckProfile() error {
	const tagTable, tagSize = 132, 12
	p := c.Profile
	number := func(at int) int { return int(binary.BigEndian.Uint32(p[at:])) }
	if len(p) > maxProfileBytes {
		return errors.New("its ICC profile is over 4 MB")
	}
	sound := len(p) >= tagTable && number(0) == len(p) && string(p[36:40]) == "acsp" && tagTable+tagSize*number(128) <= len(p)
	for i := 0; sound && i < number(128); i++ {
		sound = number(tagTable+tagSize*i+4)+number(tagTable+tagSize*i+8) <= len(p)
	}
	if !sound {
		return errors.New("its ICC profile is damaged")
	} else if space := string(p[16:20]); space != map[int]string{1: "GRAY", 3: "RGB "}[c.Channels] {
		return fmt.Errorf("its ICC profile is for %q, which does not match its channels", space)
	}
	return nil
}

func (c *Colour) calibrate(gamma, chromaticities []byte) error {
	fractions := func(chunk []byte) (all []float64) {
		for number := range slices.Chunk(chunk, 4) {
			all = append(all, float64(binary.BigEndian.Uint32(number))/100_000)
		}
		return all
	}
	xy := []float64{0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06}
	if c.Assumed = chromaticities == nil; len(gamma) != 4 || !c.Assumed && len(chromaticities) != 32 {
		return errors.New("the PNG is damaged in its gAMA or cHRM chunk")
	} else if !c.Assumed {
		xy = fractions(chromaticities)
	}
	if c.Gamma = 1 / fractions(gamma)[0]; c.Gamma < 0.1 || c.Gamma > 10 {
		return fmt.Errorf("its gamma of %.3g is outside 0.1 to 10", c.Gamma)
	}
	// Each primary's share is the barycentric coordinate of white in their triangle.
	const white = 0
	area := func(a, b, c int) float64 {
		return (xy[2*b]-xy[2*a])*(xy[2*c+1]-xy[2*a+1]) - (xy[2*c]-xy[2*a])*(xy[2*b+1]-xy[2*a+1])
	}
	toXYZ := func(point int, share float64) []float64 {
		x, y, scale := xy[2*point], xy[2*point+1], share/xy[1]
		return []float64{x * scale, y * scale, (1 - x - y) * scale}
	}
	c.White = [3]float64(toXYZ(white, 1))
	for i, part := range []float64{area(white, 2, 3), area(1, white, 3), area(1, 2, white)} {
		share := part / area(1, 2, 3)
		if !(share > 0) || math.IsInf(share/xy[1], 0) || c.White[2] <= 0 {
			return errors.New("its white point (cHRM) is not among its primaries")
		}
		copy(c.Primaries[3*i:], toXYZ(i+1, share))
	}
	return nil
}
