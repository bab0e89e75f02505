package assembly

import (
	"context"
	"sync/atomic"
	"time"
	"weak"

	"omicos/figures/page"
)

// planned keeps the panels that the last plan has read while the owner decides, so that the export need not read them again.
type planned struct{ last atomic.Pointer[page.Plan] }

func (p *planned) keep(plan *page.Plan) {
	p.last.Store(plan)
	held := weak.Make(plan)
	time.AfterFunc(time.Minute, func() { p.last.CompareAndSwap(held.Value(), nil) })
}

// take returns the plan that was kept, if it is of this very page, or else a new one.
func (p *planned) take(ctx context.Context, sheet page.Page, format page.Format) (*page.Plan, error) {
	if plan := p.last.Swap(nil); plan != nil && plan.IsOf(sheet, format) {
		return plan, nil
	}
	return sheet.Plan(ctx, format)
}
