// Package lcs compares two lists of lines, or of IDs, by their longest common subsequence.
package lcs

// Change is what became of a line.
type Change uint8

// The changes.
const (
	Kept Change = iota
	Removed
	Added
)

// Step is one line of a comparison.
type Step struct {
	Change Change
	Text   string
}

// mostPairs bounds the table of common lines. Past it, the differing middle counts as replaced.
const mostPairs = 4 << 20

// Steps lists how from becomes to, keeping as many lines as it can.
func Steps(from, to []string) (steps []Step) {
	add := func(change Change, lines ...string) {
		for _, line := range lines {
			steps = append(steps, Step{change, line})
		}
	}
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		add(Kept, from[0])
		from, to = from[1:], to[1:]
	}
	same := 0
	for same < min(len(from), len(to)) && from[len(from)-1-same] == to[len(to)-1-same] {
		same++
	}
	tail := from[len(from)-same:]
	from, to = from[:len(from)-same], to[:len(to)-same]
	if len(from)*len(to) <= mostPairs {
		for common := commonLengths(from, to); len(from) > 0 && len(to) > 0; {
			switch {
			case from[0] == to[0]:
				add(Kept, from[0])
				from, to = from[1:], to[1:]
			case common[len(from)-1][len(to)] >= common[len(from)][len(to)-1]:
				add(Removed, from[0])
				from = from[1:]
			default:
				add(Added, to[0])
				to = to[1:]
			}
		}
	}
	add(Removed, from...)
	add(Added, to...)
	add(Kept, tail...)
	return steps
}

// commonLengths gives, at [i][j], how many lines the last i of a and the last j of b have in common.
func commonLengths(a, b []string) [][]int32 {
	table := make([][]int32, len(a)+1)
	for i := range table {
		table[i] = make([]int32, len(b)+1)
		for j := 1; i > 0 && j <= len(b); j++ {
			if table[i][j] = max(table[i-1][j], table[i][j-1]); a[len(a)-i] == b[len(b)-j] {
				table[i][j] = table[i-1][j-1] + 1
			}
		}
	}
	return table
}
