package console

import "testing"

func TestEnterWaitsForUnfinishedCode(t *testing.T) {
	for code, want := range map[string]bool{
		"x = 1":                  false,
		"f(1,":                   true,
		"f(1,\n  2)":             false,
		"print('(')":             false,
		`print("\"(")`:           false,
		"x = 1  # note: (":       false,
		"for g in genes:":        true,
		"for g in genes:\n    g": true,
		"if x:\n    g\n    ":     false,
		"x = 1 + \\":             true,
		"df |>":                  true,
		"f <- function(x) {":     true,
	} {
		if continues(code) != want {
			t.Errorf("continues(%q) is %t", code, !want)
		}
	}
}
