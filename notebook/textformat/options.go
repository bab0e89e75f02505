package textformat

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"omicos/notebook/params"
)

// option is a name with its value as written.
type option struct{ name, value string }

// valueOf returns the last value of that name.
func valueOf(options []option, name string) string {
	for _, o := range slices.Backward(options) {
		if o.name == name {
			return o.value
		}
	}
	return ""
}

type switchOption struct {
	name, tag string
	when      bool
}

func isSwitch(tag string) bool {
	return slices.ContainsFunc(switches, func(s switchOption) bool { return s.tag == tag })
}

// switches are the chunk options that stand for a tag when they have that value.
var switches = []switchOption{
	{"eval", skipTag, false},
	{"error", "raises-exception", true},
	{"echo", "remove-input", false},
	{"include", "remove-cell", false},
}

// hiders are the options that keep some output from a report when they have one of these values. They are only read.
var hiders = []struct {
	name, tag string
	values    []string
}{
	{"output", "remove-output", []string{"false", "f"}},
	{"results", "remove-stdout", []string{"false", "f", "hide"}},
	{"message", "remove-stderr", []string{"false", "f"}},
	{"warning", "remove-stderr", []string{"false", "f"}},
}

var (
	namedArgument = pattern(`(?s)^\s*(?:[^\s=]+\s+)?([\w.]+)\s*=\s*(.*?)\s*$`)
	yamlOption    = pattern(`^#\|\s?([\w.-]+):(?:\s+(.*?))?(?:\s+#.*)?\s*$`)
	quotedText    = pattern(quoted)
	setsDefaults  = pattern(`(?m)^(?:knitr::)?opts_chunk\$set\(`)
	commentLine   = pattern(`(?m)(^|\s)#[^"'\n]*$`)
)

func parseArguments(text string) (options []option) {
	for _, part := range params.SplitArguments(text) {
		if match := namedArgument().FindStringSubmatch(part); match != nil {
			options = append(options, option{match[1], match[2]})
		}
	}
	return options
}

// pipeLines counts the option lines that begin a chunk's code.
func pipeLines(texts []string) (count int) {
	for count < len(texts) && strings.HasPrefix(texts[count], "#|") {
		count++
	}
	return count
}

// pipeEntry returns the rows of one YAML option, or an empty range at the end of the options.
func pipeEntry(texts []string, name string) (from, to int) {
	count := pipeLines(texts)
	for from = range count {
		if match := yamlOption().FindStringSubmatch(texts[from]); match != nil && match[1] == name {
			for to = from + 1; to < count && !yamlOption().MatchString(texts[to]); {
				to++
			}
			return from, to
		}
	}
	return count, count
}

func unpiped(texts []string) string {
	return strings.Join(mapped(texts, func(text string) string { return strings.TrimPrefix(text, "#|") }), "\n")
}

// pipesHoldArguments reports whether the option lines are in R's syntax instead of YAML.
func pipesHoldArguments(texts []string) bool {
	return pipeLines(texts) > 0 && !yamlOption().MatchString(texts[0])
}

// chunkOptions reads the options in braces and then those on #| lines, which win.
func chunkOptions(braces string, texts []string) []option {
	options, pipes := parseArguments(braces), texts[:pipeLines(texts)]
	if pipesHoldArguments(texts) {
		options = append(options, parseArguments(unpiped(pipes))...)
	}
	for _, text := range pipes {
		if match := yamlOption().FindStringSubmatch(text); match != nil {
			options = append(options, option{match[1], match[2]})
		}
	}
	return options
}

// writtenTags returns those that the chunk lists as tags.
func writtenTags(options []option, texts []string) []string {
	var listed struct{ Tags []string }
	if from, to := pipeEntry(texts, "tags"); from < to {
		_ = yaml.Unmarshal([]byte(unpiped(texts[from:to])), &listed)
	} else {
		_ = yaml.Unmarshal([]byte("["+strings.Join(quotedText().FindAllString(valueOf(options, "tags"), -1), ",")+"]"), &listed.Tags)
	}
	return listed.Tags
}

// setting reads a switch's value as true or false. If it is neither, and not left out, it is an expression.
func setting(value string) (on, off bool, expression string) {
	switch typed := params.YAMLScalar(value); {
	case typed == true || value == "T":
		return true, false, ""
	case typed == false || value == "F":
		return false, true, ""
	case typed == nil:
		return false, false, ""
	}
	if tagged, isTagged := strings.CutPrefix(value, "!expr "); isTagged {
		if strings.IndexAny(tagged, `"'`) != 0 || yaml.Unmarshal([]byte(tagged), &value) != nil {
			value = tagged
		}
	}
	return false, false, value
}

// impliedTags returns the tags that the options stand for. Only R can say what an
// expression gives, so a chunk whose eval is one is left out by all that cannot ask it.
func impliedTags(options []option) (tags []string) {
	for _, s := range switches {
		on, off, expression := setting(valueOf(options, s.name))
		if s.when && on || !s.when && off || s.tag == skipTag && expression != "" {
			tags = append(tags, s.tag)
		}
	}
	for _, h := range hiders {
		if slices.Contains(h.values, strings.ToLower(strings.Trim(valueOf(options, h.name), `"'`))) {
			tags = append(tags, h.tag)
		}
	}
	return tags
}

// defaultsIn returns the chunk options that front matter sets for the whole document.
func defaultsIn(header *yaml.Node) (defaults []option) {
	for _, parent := range []*yaml.Node{child(header, "knitr", "opts_chunk"), child(header, "execute")} {
		for i := 0; parent != nil && parent.Kind == yaml.MappingNode && i+1 < len(parent.Content); i += 2 {
			name := parent.Content[i].Value
			defaults = append(defaults, option{name, child(parent, name).Value})
		}
	}
	return defaults
}

// defaultsSetBy returns the options that a cell, if it runs, sets for the chunks below it.
func defaultsSetBy(cell Cell) (defaults []option) {
	if cell.Kind != code || slices.Contains(cell.Tags, skipTag) {
		return nil
	}
	for _, call := range setsDefaults().FindAllStringIndex(cell.Source, -1) {
		for _, set := range parseArguments(commentLine().ReplaceAllString(cell.Source[call[1]:], "")) {
			// knitr evaluates it once, in that call, and not again for each chunk.
			if _, _, expression := setting(set.value); set.name == "eval" && expression != "" {
				set.value = `eval(knitr::opts_chunk$get("eval"))`
			}
			defaults = append(defaults, set)
		}
	}
	return defaults
}
