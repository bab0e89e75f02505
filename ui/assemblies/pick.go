package assemblies

import (
	"path"
	"slices"
	"strings"

	"omicos/execution"
	"omicos/figures/assembly"
	"omicos/figures/studio"
	"omicos/record"
	"omicos/ui/pane"
	"omicos/ui/shelf"
)

func (e *editor) pick() {
	t := e.env.T
	shelf.Pick(e.env, t("Add a figure, or type an image file's path"), t("No figure was found. Draw one in a notebook, or type a file's path."), candidates, func(row shelf.Row) {
		origin, _ := row.Value.(assembly.Origin)
		e.add(origin)
	})
}

// candidates lists the file that is typed, then saved figures, then all that were captured.
func candidates(r shelf.Reader, q shelf.Query) (listing shelf.Listing, err error) {
	cursor, savedAreDone := strings.CutPrefix(q.Before, "captures ")
	if extension := strings.ToLower(path.Ext(q.Text)); q.Before == "" && slices.Contains([]string{".png", ".jpg", ".jpeg", ".pdf", ".svg"}, extension) {
		listing.Rows = []shelf.Row{{Title: q.Text, Detail: r.T("file"), Value: assembly.Origin{File: strings.TrimSpace(q.Text)}}}
	}
	if !savedAreDone {
		saved, err := shelf.Get(r, studio.OpList, record.Query{Query: q.Text, Before: cursor})
		for _, f := range saved.Items {
			listing.Rows = append(listing.Rows, shelf.Row{
				Key: f.ID, Mark: shelf.MarkOf(f.Review.State), Title: f.Title, Detail: r.Word(f.Review.State), Value: assembly.Origin{FigureID: f.ID},
			})
		}
		if listing.Next, cursor = saved.Next, ""; err != nil || saved.Next != "" {
			return listing, err
		}
	}
	captured, err := shelf.Get(r, studio.OpCaptures, execution.CaptureQuery{Query: q.Text, Before: cursor})
	for _, c := range captured.Items {
		listing.Rows = append(listing.Rows, shelf.Row{
			Key: c.ID, Title: c.Gist(), Detail: pane.Lately(c.At), Value: assembly.Origin{FigureID: c.ID},
		})
	}
	if captured.Next != "" {
		listing.Next = "captures " + captured.Next
	}
	return listing, err
}
