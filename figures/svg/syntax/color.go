package syntax

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// Color reads a colour's name, its hex digits, or rgb() or hsl().
func Color(text string) (color.NRGBA, bool) {
	text = strings.ToLower(text)
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		return hexColor(digits)
	}
	if name, arguments, ok := strings.Cut(text, "("); ok {
		arguments, closed := strings.CutSuffix(arguments, ")")
		c, ok := functionColor(strings.TrimSuffix(name, "a"), Fields(strings.Replace(arguments, "/", " ", 1)))
		return c, ok && closed
	}
	named, ok := colornames.Map[text]
	return color.NRGBA(named), ok || text == "transparent"
}

func hexColor(digits string) (color.NRGBA, bool) {
	if len(digits) == 3 || len(digits) == 4 {
		var doubled []byte
		for _, digit := range []byte(digits) {
			doubled = append(doubled, digit, digit)
		}
		digits = string(doubled)
	}
	v, err := strconv.ParseUint(digits, 16, 32)
	if len(digits) == 6 {
		v = v<<8 | 0xff
	}
	return color.NRGBA{uint8(v >> 24), uint8(v >> 16), uint8(v >> 8), uint8(v)}, err == nil && (len(digits) == 6 || len(digits) == 8)
}

func functionColor(name string, arguments []string) (color.NRGBA, bool) {
	wholes := [4]float64{255, 255, 255, 1}
	if name == "hsl" {
		wholes = [4]float64{360, 100, 100, 1}
	}
	if name != "hsl" && name != "rgb" || len(arguments) < 3 || len(arguments) > 4 {
		return color.NRGBA{}, false
	}
	v := [4]float64{3: 1}
	for i, argument := range arguments {
		value, ok := Length(strings.TrimSuffix(argument, "deg"), wholes[i], 0)
		if !ok {
			return color.NRGBA{}, false
		}
		v[i] = value / wholes[i]
	}
	if name == "hsl" {
		hue, chroma, lightness := v[0], v[1]*(1-math.Abs(2*v[2]-1)), v[2]
		for i := range 3 {
			turnsAway := math.Abs(math.Remainder(hue-float64(i)/3, 1))
			v[i] = lightness + chroma*(max(0, min(1, 2-6*turnsAway))-0.5)
		}
	}
	level := func(share float64) uint8 { return uint8(max(0, min(1, share))*255 + 0.5) }
	return color.NRGBA{level(v[0]), level(v[1]), level(v[2]), level(v[3])}, true
}
