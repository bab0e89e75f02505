package anndata

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// The kinds of plot.
const (
	Embedding    = "embedding"
	Distribution = "distribution"
	Dotplot      = "dotplot"
	Boxplot      = "boxplot"
	Violin       = "violin"
)

// Limits and defaults of a plot.
const (
	MaxFeatures   = 100
	DefaultPoints = 5000
	maxName       = 200
)

// Settings describe one plot.
type Settings struct {
	// Variable is a live object's name, and Modality a part of a file.
	Variable string `json:"variable,omitempty"`
	Modality string `json:"modality,omitempty"`
	Plot     string `json:"plot"`
	// Embedding is a key of obsm. Empty means the most usual one that is there.
	Embedding string `json:"embedding,omitempty"`
	Axes      []int  `json:"axes"`
	// Color is none, obs or feature, and Field that column or ID.
	Color string `json:"color,omitempty"`
	Field string `json:"field,omitempty"`
	// Source is X, layer or raw.
	Source    string   `json:"source,omitempty"`
	Layer     string   `json:"layer,omitempty"`
	Features  []string `json:"features,omitempty"`
	Threshold float64  `json:"threshold,omitzero"`
	GroupBy   string   `json:"groupBy,omitempty"`
	MaxPoints int      `json:"maxPoints"`
	// AllCells takes every cell instead of a sample.
	AllCells bool `json:"allCells,omitzero"`
	Seed     int  `json:"seed,omitzero"`
}

// Defaults are the settings before any is given.
func Defaults() Settings {
	return Settings{Plot: Embedding, Axes: []int{0, 1}, MaxPoints: DefaultPoints}
}

// ParseSettings reads a live plot's settings from JSON, and checks them.
func ParseSettings(text string) (Settings, error) {
	s := Defaults()
	err := jsonx.Unmarshal([]byte(text), &s, json.RejectUnknownMembers(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		name, _, _ := strings.Cut(string(semantic.JSONPointer[1:]), "/")
		if errors.Is(err, json.ErrUnknownName) {
			return s, invalid("there is no setting %q", name)
		}
		return s, invalid("the setting %s has a value of the wrong type", name)
	} else if err != nil {
		return s, invalid("settings_json must hold a JSON object: %v", err)
	}
	if s.Modality != "" {
		return s, invalid("a modality is a part of a file; give that AnnData a variable of its own")
	}
	s, err = s.Checked()
	return s, cmp.Or(CheckVariable(s.Variable), err)
}

func invalid(format string, args ...any) error { return op.Errorf(op.Invalid, format, args...) }

// CheckVariable refuses what is not a plain name, since it goes into code.
func CheckVariable(name string) error {
	letter := func(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }
	other := func(r rune) bool { return !letter(r) && r != '_' && (r < '0' || r > '9') }
	if name == "" || len(name) > 100 || !letter(rune(name[0])) || strings.ContainsFunc(name, other) {
		return invalid("variable is a name of at most 100 letters, digits and underscores that begins with a letter, such as adata")
	}
	return nil
}

// Checked fills in what follows from the rest, drops what the plot does not use, and refuses what cannot be drawn.
func (s Settings) Checked() (Settings, error) {
	if s.Layer != "" {
		s.Source = cmp.Or(s.Source, "layer")
	}
	s.Color, s.Source = cmp.Or(s.Color, "none"), cmp.Or(s.Source, "X")
	switch {
	case !slices.Contains([]string{Embedding, Distribution, Dotplot, Boxplot, Violin}, s.Plot):
		return s, invalid("plot is embedding, distribution, dotplot, boxplot or violin, not %q", s.Plot)
	case !slices.Contains([]string{"none", "obs", "feature"}, s.Color):
		return s, invalid("color is none, obs or feature; the column or the ID goes in field")
	case !slices.Contains([]string{"X", "layer", "raw"}, s.Source):
		return s, invalid("source is X, layer or raw; a layer's name goes in layer")
	}
	s.dropUnused()
	return s, s.check()
}

// Grouped reports whether the plot needs GroupBy.
func (s Settings) Grouped() bool { return s.Plot != Embedding && s.Plot != Distribution }

func (s *Settings) dropUnused() {
	if s.Plot != Embedding {
		s.Embedding, s.Axes = "", Defaults().Axes
	}
	if s.Plot == Dotplot {
		s.Color, s.Field = "feature", ""
	} else {
		s.Features, s.Threshold = nil, 0
	}
	if s.Color != "feature" {
		s.Source, s.Layer = "X", ""
	}
	if !s.Grouped() {
		s.GroupBy = ""
	}
	if s.AllCells {
		s.MaxPoints, s.Seed = DefaultPoints, 0
	}
}

func (s Settings) check() error {
	badName := func(name string) bool { return utf8.RuneCountInString(name) > maxName || !utf8.ValidString(name) }
	switch {
	case slices.ContainsFunc(append([]string{s.Embedding, s.Field, s.Layer, s.GroupBy}, s.Features...), badName):
		return invalid("a name is text of at most %d characters", maxName)
	case len(s.Axes) != 2 || s.Axes[0] == s.Axes[1] || slices.Min(s.Axes) < 0:
		return invalid("the axes are two different columns, counted from 0")
	case s.Color == "none" && s.Field != "":
		return invalid("say what %q is: color is obs or feature", s.Field)
	case s.Plot != Dotplot && s.Field == "" && (s.Color != "none" || s.Plot != Embedding):
		return invalid("the %s needs an obs column or a feature", s.Plot)
	case (s.Source == "layer") != (s.Layer != ""):
		return invalid("a layer's name and the source layer go together")
	case s.Plot == Dotplot && (len(s.Features) == 0 || len(s.Features) > MaxFeatures):
		return invalid("a dotplot takes 1 to %d features, not %d", MaxFeatures, len(s.Features))
	case len(slices.Compact(slices.Sorted(slices.Values(s.Features)))) < len(s.Features):
		return invalid("a feature is listed twice")
	case math.IsNaN(s.Threshold) || math.IsInf(s.Threshold, 0):
		return invalid("the threshold is a finite number")
	case s.Grouped() && s.GroupBy == "":
		return invalid("the %s needs an obs column to group by", s.Plot)
	case s.MaxPoints < 1:
		return invalid("the sample is at least 1 cell")
	case s.Seed < 0 || s.Seed > math.MaxInt32:
		return invalid("the seed is from 0 to %d", math.MaxInt32)
	}
	return nil
}
