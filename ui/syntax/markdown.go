package syntax

import (
	"strings"

	"omicos/ui/theme"
)

// Chroma has no XML definition of Markdown, so these patterns stand in.
var (
	fencePattern   = lazyPattern("^\\s*(```+|~~~+)\\s*\\{?(\\w*)[^`]*$")
	headingPattern = lazyPattern(`^ {0,3}#{1,6}(\s|$)`)
	markerPattern  = lazyPattern(`^(\s*(>|([-*+]|\d+[.)])\s))*`)
	inlinePattern  = lazyPattern(strings.Join([]string{
		`(\\.)`,
		"(``.+?``|`[^`]+`)",
		`(\$\$.*?\$\$|\$[^\s$](?:[^$]*[^\s$])?\$)`,
		`(\*\*\S.*?\*\*|\b__\S.*?__\b)`,
		`(\*[^\s*][^*]*\*|\b_[^\s_][^_]*_\b)`,
		`(!?\[[^\]]*\]\([^)]*\)|https?://[^\s>)]+)`,
	}, "|"))
	// inlineTokens has the role of each group of inlinePattern.
	inlineTokens = [...]theme.Token{theme.Text, theme.Code, theme.Math, theme.Strong, theme.Emphasis, theme.Link}
)

func closesFence(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}

func markdownLine(current state, line string) (spans, state) {
	var result spans
	if match := fencePattern().FindStringSubmatch(line); match != nil && current.fence == "" {
		return result.to(len(line), theme.Aside), state{language: Named(match[2]), fence: match[1]}
	}
	if headingPattern().MatchString(line) {
		return result.to(len(line), theme.Heading), current
	}
	start := len(markerPattern().FindString(line))
	result = result.to(start, theme.Marker)
	for _, match := range inlinePattern().FindAllStringSubmatchIndex(line[start:], -1) {
		result = result.to(start+match[0], theme.Text)
		for group, token := range inlineTokens {
			if match[2*group+2] >= 0 {
				result = result.to(start+match[1], token)
			}
		}
	}
	return result, current
}
