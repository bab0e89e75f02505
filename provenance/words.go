package provenance

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"omicos/execution"
	"omicos/internal/human"
	"omicos/kernel/usage"
)

const timeLayout = "2006-01-02 15:04"

func safe[S ~string](text S) string {
	return strings.ReplaceAll(human.Visible(strings.ToValidUTF8(string(text), "?")), "\n", `\n`)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Title names a step: its kernel, and the number that its cell showed.
func (s *Step) Title() string {
	if s.Count == 0 {
		return s.Kernel
	}
	return fmt.Sprintf("%s [%d]", s.Kernel, s.Count)
}

func (t *tree) title(step *Step) string {
	if step.Lost {
		return t.T("execution %.8s", safe(step.ID))
	}
	title := t.Paint(Name, safe(step.Title()))
	if step.State != execution.Succeeded {
		title += " " + t.Paint(Bad, "("+t.T(string(step.State))+")")
	}
	return title + t.Paint(Aside, fmt.Sprintf(" · %s · %.8s", step.StartedAt.Local().Format(timeLayout), safe(step.ID)))
}

func (t *tree) status(file *File) string {
	switch file.Status {
	case Unchanged:
		if file.Origin == nil && file.Observed == "" {
			return ""
		}
		return t.Paint(Good, "✓ "+t.T("unchanged"))
	case Superseded:
		return t.Paint(Aside, t.T("since replaced by this trail's own code"))
	case Temporary:
		return t.Paint(Aside, t.T("a temporary file, since removed"))
	case Changed:
		return t.Paint(Bad, "✗ "+t.T("changed since"))
	case Missing:
		return t.Paint(Bad, "✗ "+t.T("missing"))
	case Unverified:
		return t.Paint(Doubtful, "? "+t.T("touched before it was hashed"))
	}
	return t.Paint(Doubtful, "? "+t.T("cannot be read"))
}

func (t *tree) facts(file *File) string {
	hash, target := t.T("not hashed"), ""
	if file.SHA256 != "" {
		hash = fmt.Sprintf("sha256 %.12s", file.SHA256)
	}
	if file.Target != "" {
		target = "→ " + safe(file.Target)
	}
	return joined(t.Paint(Aside, joined(target, human.Bytes(file.Bytes), hash)), t.observed(file.Observed))
}

func (t *tree) observed(how usage.How) string {
	switch how {
	case usage.SystemCall:
		return t.Paint(Aside, t.T("seen as a system call"))
	case usage.Interpreter:
		return t.Paint(Aside, t.T("seen by the interpreter"))
	case usage.Held:
		return t.Paint(Aside, t.T("seen held open"))
	case usage.Declared:
		return t.Paint(Aside, t.T("declared by the step"))
	case usage.Saved:
		return t.Paint(Aside, t.T("saved by omicos run when it ended"))
	case Exported:
		return t.Paint(Aside, t.T("recorded by the export"))
	case usage.Named:
		return t.Paint(Aside, t.T("inferred: named by the code, and used while it ran"))
	case usage.Nearby:
		return t.Paint(Doubtful, t.T("a guess: it appeared beside a command's files while that ran"))
	}
	return ""
}

// link says what ties a file to its origin.
func (t *tree) link(origin *Origin) (notes []string) {
	match := ""
	switch origin.Match {
	case SameContent:
		match = t.Paint(Aside, t.T("matched by content"))
	case SameInode:
		match = t.Paint(Aside, t.T("matched by inode, size and time"))
	case SamePath:
		match = t.Paint(Doubtful, t.T("this made an earlier version; what happened to it later is not recorded"))
	}
	name, rival := "", ""
	if origin.Path != "" {
		name = t.T("as %s", safe(origin.Path))
	}
	if origin.Rival != "" {
		rival = t.Paint(Doubtful, t.T("or by execution %.8s, which ran at the same time", origin.Rival))
	}
	if note := joined(name, match, t.observed(origin.Observed), rival); note != "" {
		return []string{note}
	}
	return nil
}

func (t *tree) imported(i *Import) *node {
	return &node{
		head:  t.T("imported from") + " " + t.Paint(Name, safe(i.Source)),
		notes: []string{t.Paint(Aside, fmt.Sprintf("%s · %.8s · %s", i.At.Local().Format(timeLayout), i.ID, t.Phrase(i.Verification)))},
	}
}

func (t *tree) circumstances(step, later *Step) (notes []string) {
	setting := func(step *Step) (by, software, parameters string) {
		if step == nil {
			return "", "", ""
		}
		if step.By.Kind != "" {
			by = t.T("run by %s", t.Phrase(safe(step.By.String())))
		}
		if e := step.Environment; e != nil && e.Version != "" {
			software = t.T("%s %s, environment %.8s", safe(e.Language.Title()), safe(e.Version), e.Fingerprint)
		}
		if len(step.Parameters) > len("{}") {
			parameters = t.T("parameters %s", safe(string(step.Parameters)))
		}
		return by, software, parameters
	}
	by, software, parameters := setting(step)
	laterBy, laterSoftware, laterParameters := setting(later)
	if by != laterBy || software != laterSoftware {
		notes = append(notes, t.Paint(Aside, joined(by, software)))
	}
	if parameters != "" && parameters != laterParameters {
		if !t.All {
			parameters = human.Headline(parameters, 200)
		}
		notes = append(notes, parameters)
	}
	for _, gap := range step.Gaps {
		if later == nil || !slices.Contains(later.Gaps, gap) {
			notes = append(notes, t.Paint(Doubtful, "? "+t.T(gap)))
		}
	}
	if len(step.Unset) > 0 {
		notes = append(notes, t.Paint(Doubtful, "? "+t.T("no recorded cell set %s", human.Headline(strings.Join(step.Unset, ", "), 60))))
	}
	return notes
}

// isPreamble reports whether a line says little about what code did.
func isPreamble(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || !strings.Contains(line, ";") &&
		slices.ContainsFunc([]string{"#", "import ", "from ", "library("}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (t *tree) code(code string) (shown []string) {
	lines := strings.Split(strings.Trim(code, "\r\n"), "\n")
	if start := slices.IndexFunc(lines, func(line string) bool { return !isPreamble(line) }); !t.All && len(lines) > mostLines+1 && start > 1 {
		shown, lines = []string{t.Paint(Aside, t.T("… %d more lines", start))}, lines[start:]
	}
	for i, line := range lines {
		if !t.All && i == mostLines && len(lines) > mostLines+1 {
			return append(shown, t.Paint(Aside, t.T("… %d more lines", len(lines)-i)))
		}
		if line = safe(strings.ReplaceAll(strings.TrimRight(line, "\r"), "\t", "    ")); !t.All {
			line = ansi.Truncate(line, 200, "…")
		}
		shown = append(shown, line)
	}
	return shown
}

func (t *tree) verdict(trail Trail) (lines []string) {
	lines = t.wrap(nil, "", "", t.Paint(Bad, t.T("Inputs that are no longer as they were read: %d", len(trail.Changes))))
	for i, change := range trail.Changes {
		if !t.All && i == mostInputs {
			return append(lines, "  "+t.T("and %d more files", len(trail.Changes)-i))
		}
		lines = append(lines, "  "+safe(change.Path)+"  "+t.status(&File{Status: change.Status}))
	}
	return lines
}

func (t *tree) wrap(lines []string, first, rest, text string) []string {
	const narrowest = 30
	if t.Width > 0 {
		text = ansi.Wrap(text, max(narrowest, t.Width-utf8.RuneCountInString(rest)), "")
	}
	for line := range strings.SplitSeq(text, "\n") {
		lines, first = append(lines, strings.TrimRight(t.Paint(Aside, first)+line, " ")), rest
	}
	return lines
}
