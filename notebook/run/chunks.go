package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/kernel"
	"omicos/notebook"
)

// checkChunks names what knitr would run and omicos cannot, and refuses if the kernel's own code would be missing.
func (p *Plan) checkChunks() error {
	for i, cell := range p.Notebook.Cells {
		switch origin := cell.Origin(); {
		case origin == nil:
		case origin.Borrows != "" && !p.PrepareOnly:
			return fmt.Errorf("cell %d takes its code from elsewhere with the option %s, which omicos cannot do; "+
				"put the code in the chunk, or add eval=FALSE", i+1, origin.Borrows)
		case origin.OtherEngine != "":
			p.Warnings = append(p.Warnings, fmt.Sprintf("cell %d is skipped: it is a %s chunk, and the kernel is %s", i+1, origin.OtherEngine, p.language))
		case origin.Condition != "" && p.language != kernel.R:
			p.Warnings = append(p.Warnings, fmt.Sprintf("cell %d is skipped: only R can evaluate eval=%s", i+1, origin.Condition))
		}
	}
	return nil
}

// condition is the expression that decides whether a cell runs, or empty.
func (p *Plan) condition(cell notebook.Cell) string {
	if p.language != kernel.R || !cell.HasTag(SkipTag) {
		return ""
	}
	return cell.Condition()
}

// executeIf is execute, after a condition if there is one. A condition that fails is the cell's failure.
func (r *runner) executeIf(ctx context.Context, condition string, request kernel.Request, emit func(kernel.Output)) (
	result kernel.Result, skipped bool, stopped, err error,
) {
	if condition != "" {
		// Any value but TRUE comes as an error, which no sink() can divert.
		const mark = "omicos-eval="
		question := request
		question.Code = fmt.Sprintf("(function(value) if (!base::isTRUE(value)) base::stop(%q, base::deparse(value), call. = FALSE))(base::as.vector(%s\n))", mark, condition)
		result, stopped, err = r.execute(ctx, question, func(output kernel.Output) {
			if output.Name != "stdout" && !strings.Contains(output.ErrorValue, mark) {
				emit(output)
			}
		})
		_, value, answered := strings.Cut(strings.TrimSpace(result.Value), mark)
		switch {
		case stopped != nil || err != nil || result.Status != kernel.OK && !answered:
			return result, false, stopped, err
		case slices.Contains([]string{"FALSE", "0", "0L"}, value):
			result.Status, result.Name, result.Value = kernel.OK, "", ""
			return result, true, nil, nil
		case answered:
			result.Value = fmt.Sprintf("eval=%s is %s, and must be TRUE or FALSE", condition, human.Headline(value, 80))
			emit(kernel.ErrorOutput("Error", result.Value))
			return result, false, nil, nil
		case r.checkpoints != nil:
			r.checkpoints.trail.Add(result.Files)
		}
	}
	result, stopped, err = r.execute(ctx, request, emit)
	return result, false, stopped, err
}
