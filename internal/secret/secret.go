// Package secret keeps the values of keys out of text that is stored, shown or sent on.
package secret

import (
	"cmp"
	"slices"
	"strings"

	"omicos/internal/jsonx"
	"omicos/internal/proc"
)

// Mask stands where a value was.
const Mask = "[secret]"

// shortest spares values such as "1" or "none", which are no secrets and are part of other text.
const shortest = 6

// Values are secrets, the longest first, so that one that holds another is hidden whole.
type Values []string

// In returns the values that env has for some variables, also as JSON spells them.
func In(env, names []string) (values Values) {
	for _, name := range names {
		if value := strings.TrimSpace(proc.Getenv(env, name)); len(value) >= shortest {
			quoted := string(jsonx.Raw(value))
			values = append(values, value, quoted[1:len(quoted)-1])
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.Compact(values)
}

// Hide masks every value in text.
func (v Values) Hide(text string) string {
	for _, value := range v {
		text = strings.ReplaceAll(text, value, Mask)
	}
	return text
}

// HideSoFar is Hide for text that is still growing. It holds back an end that may become a value.
func (v Values) HideSoFar(text string) string {
	end := len(text)
	for cut := true; cut; {
		cut = false
		for _, value := range v {
			for size := min(len(value)-1, end); size > 0; size-- {
				if strings.HasSuffix(text[:end], value[:size]) {
					end, cut = end-size, true
					break
				}
			}
		}
	}
	return v.Hide(text[:end])
}
