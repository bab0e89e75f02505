package shelf

import "omicos/ui/theme"

// Mark is the sign of a state.
type Mark uint8

// The marks.
const (
	None    Mark = iota
	Open         // not begun, or a draft
	Waiting      // for the user
	Active
	Good
	Stale
	Bad
	Retired
)

// Paint draws the mark, one column wide.
func (m Mark) Paint(styles *theme.Theme) string {
	state := [...]theme.State{
		None: {Symbol: " "}, Open: {Style: styles.Muted, Symbol: "○"}, Waiting: {Style: styles.Warning, Symbol: "?"},
		Active: styles.Running, Good: styles.OK, Stale: {Style: styles.Warning, Symbol: "!"}, Bad: styles.Failed, Retired: {Style: styles.Muted, Symbol: "–"},
	}[m]
	return state.Render(state.Symbol)
}

// MarkOf gives the sign of the state of any record, run or piece of evidence.
func MarkOf(state string) Mark {
	switch state {
	case "draft", "proposed", "needs-work", "awaiting_review":
		return Waiting
	case "approved", "published", "confirmed", "reviewed", "completed", "intact", "succeeded", "reused", "identical", "unchanged", "supported", "concluded":
		return Good
	case "testing", "running", "active":
		return Active
	case "stale", "changed", "changes-requested":
		return Stale
	case "rejected", "blocked", "missing", "failed", "different", "refuted":
		return Bad
	case "withdrawn", "superseded", "skipped", "abandoned", "canceled", "inconclusive":
		return Retired
	}
	return Open
}
