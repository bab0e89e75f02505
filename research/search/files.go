package search

import "context"

// files searches a kind that is kept in the project's own files.
func (s scan) files(ctx context.Context, root, kind string, enough int) (hits []Hit, problems []string) {
	if kind == Notebook {
		return s.notebooks(ctx, root, enough)
	}
	return nil, nil
}
