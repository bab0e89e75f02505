package theme

import (
	"fmt"
	"image/color"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// A shade is one colour as each kind of terminal gets it. The 256-colour
// indexes look the same on true-colour terminals and are shorter to send.
// The basic colour is chosen, not computed: the nearest to a pastel is grey.
type shade struct {
	dark, light ansi.IndexedColor
	basic       color.Color
}

func shades() map[string]shade {
	return map[string]shade{
		"accent":    {110, 25, ansi.Cyan},
		"muted":     {245, 242, ansi.BrightBlack},
		"border":    {240, 249, ansi.BrightBlack},
		"selection": {238, 153, lipgloss.NoColor{}},
		"match":     {58, 229, lipgloss.NoColor{}},
		"ok":        {114, 28, ansi.Green},
		"failed":    {210, 160, ansi.Red},
		"running":   {117, 31, ansi.Cyan},
		"stale":     {179, 130, ansi.Yellow},
		"keyword":   {176, 90, ansi.Magenta},
		"builtin":   {116, 30, ansi.Cyan},
		"function":  {111, 26, ansi.Cyan},
		"string":    {150, 28, ansi.Green},
		"number":    {216, 130, ansi.Yellow},
		"comment":   {245, 243, ansi.BrightBlack},
		"magic":     {180, 94, ansi.Yellow},
	}
}

// ColorNames lists, in order, the names that Options.Colors accepts.
func ColorNames() []string {
	return slices.Sorted(maps.Keys(shades()))
}

type palette map[string]color.Color

func newPalette(options Options) (palette, error) {
	colors := palette{}
	for name, shade := range shades() {
		switch {
		case options.Profile == colorprofile.ANSI:
			colors[name] = shade.basic
		case options.Light:
			colors[name] = shade.light
		default:
			colors[name] = shade.dark
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Colors)) {
		if colors[name] == nil {
			return nil, fmt.Errorf("unknown theme colour %q; the names are %s", name, strings.Join(ColorNames(), ", "))
		}
		parsed, err := parseColor(options.Colors[name])
		if err != nil {
			return nil, fmt.Errorf("theme colour %q: %w", name, err)
		}
		colors[name] = parsed
	}
	if options.Profile == colorprofile.ASCII || options.Profile == colorprofile.NoTTY {
		for name := range colors {
			colors[name] = lipgloss.NoColor{}
		}
	}
	return colors, nil
}

func parseColor(value string) (color.Color, error) {
	basic := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	name, bright := strings.CutPrefix(strings.ToLower(value), "bright-")
	if index := slices.Index(basic, name); index >= 0 {
		if bright {
			index += len(basic)
		}
		return ansi.BasicColor(index), nil
	}
	if value == "default" {
		return lipgloss.NoColor{}, nil
	}
	_, notIndex := strconv.ParseUint(value, 10, 8)
	if notIndex == nil || regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`).MatchString(value) {
		return lipgloss.Color(value), nil
	}
	return nil, fmt.Errorf(`%q is not a colour; use "#87afd7", a number from 0 to 255, a name such as "blue" or "bright-blue", or "default"`, value)
}

func (p palette) has(name string) bool {
	return p[name] != lipgloss.NoColor{}
}

func (p palette) text(name string) lipgloss.Style {
	return lipgloss.NewStyle().Foreground(p[name])
}

// quiet is text that recedes even where there is no colour for it.
func (p palette) quiet(name string) lipgloss.Style {
	return p.text(name).Faint(!p.has(name))
}

// behind is a background, or the fallback where there is no colour for it.
func (p palette) behind(name string, fallback lipgloss.Style) lipgloss.Style {
	if !p.has(name) {
		return fallback
	}
	return lipgloss.NewStyle().Background(p[name])
}
