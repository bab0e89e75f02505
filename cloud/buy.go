package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/internal/op"
)

// Selection is what to buy. One without a Plan changes the seats of the lab LabID.
type Selection struct {
	Plan     string `json:"plan_code,omitempty"`
	Period   string `json:"period,omitempty"`
	Provider string `json:"provider"`
	Domain   string `json:"domain,omitempty"`
	Seats    int    `json:"seats,omitzero"`
	LabID    ID     `json:"lab_id,omitempty"`
	LabName  string `json:"lab_name,omitempty"`
}

// Quote is a selection with today's price. It can be confirmed once, until it expires or another is made.
type Quote struct {
	Selection
	ID    string `json:"id"`
	Title string `json:"title"`
	// Amount is zero for a change of seats, which only the store can price.
	Amount    Cents     `json:"amountCents"`
	ExpiresAt time.Time `json:"expiresAt"`
}

const (
	quoteLasts = 5 * time.Minute
	mostSeats  = 100_000
)

// Quote prices a selection from the live catalog, and orders nothing.
func (a Account) Quote(ctx context.Context, selection Selection) (quote Quote, err error) {
	if err := cmp.Or(a.loggedIn(), a.client.checkAttended(), a.setQuote(nil), selection.check()); err != nil {
		return quote, err
	}
	quote = Quote{Selection: selection, ID: uuid.NewString()}
	if selection.LabID != "" {
		if quote.Title, err = a.ownLab(ctx, selection.LabID); err != nil {
			return Quote{}, err
		}
	}
	if selection.Plan != "" {
		plan, err := a.plan(ctx, selection)
		if err != nil {
			return Quote{}, err
		}
		quote.Title = strings.TrimSpace(plan.Title() + " " + cmp.Or(quote.Title, selection.LabName))
		if quote.Amount = plan.Price(selection.Period) * Cents(max(1, selection.Seats)); quote.Amount == 0 {
			return Quote{}, op.Errorf(op.Invalid, "%s is not sold for the period %q", plan.Title(), selection.Period)
		}
	}
	quote.ExpiresAt = a.client.now().Add(quoteLasts)
	return quote, a.setQuote(&quote)
}

func (a Account) setQuote(quote *Quote) error {
	return a.update(func(s *state) error {
		s.Quote = quote
		return nil
	})
}

func (s Selection) check() error {
	forLab := s.Plan == LabPlan || s.Plan == ""
	_, badDomain := inDomain("", s.Domain)
	switch {
	case !slices.Contains(Providers(), s.Provider):
		return op.Errorf(op.Invalid, "pay with %s", strings.Join(Providers(), " or "))
	case !forLab && (s.Seats != 0 || s.LabID != "" || s.LabName != ""):
		return op.Errorf(op.Invalid, "only the plan %s has seats and a lab", LabPlan)
	case !forLab:
		return cmp.Or(checkName("a plan's code", s.Plan, longestCode), badDomain)
	case s.Seats < 1 || s.Seats > mostSeats:
		return op.Errorf(op.Invalid, "a lab has from 1 to %d seats", mostSeats)
	case s.LabName == "" || s.Plan == "":
		return cmp.Or(checkName("a lab's ID", s.LabID, longestID), badDomain)
	case s.LabID != "" || utf8.RuneCountInString(s.LabName) > longestID:
		return op.Errorf(op.Invalid, "give the ID of your lab, or else a name of up to %d characters for a new one", longestID)
	}
	return badDomain
}

func (a Account) plan(ctx context.Context, selection Selection) (Plan, error) {
	if selection.Plan == LabPlan {
		pricing, err := a.LabPricing(ctx)
		if err == nil && !pricing.CanPurchase {
			err = op.Errorf(op.Denied, "the store does not sell lab seats to this account")
		} else if err == nil && selection.Seats < pricing.MinSeats {
			err = op.Errorf(op.Invalid, "a lab has at least %d seats", pricing.MinSeats)
		}
		return pricing.Seat(), err
	}
	plans, err := a.Plans(ctx, selection.Domain)
	if at := slices.IndexFunc(plans, func(plan Plan) bool { return plan.Code == selection.Plan }); at >= 0 {
		return plans[at], err
	}
	return Plan{}, cmp.Or(err, op.Errorf(op.NotFound, "the store has no plan %q; omicos cloud plans lists them", selection.Plan))
}

func (a Account) ownLab(ctx context.Context, id ID) (name string, err error) {
	labs, err := a.Labs(ctx)
	if at := slices.IndexFunc(labs, func(lab Lab) bool { return lab.ID == id && a.Owns(lab) }); at >= 0 {
		return labs[at].Name, err
	}
	return "", cmp.Or(err, op.Errorf(op.Denied, "you own no lab %q, and only its owner can change its seats", id))
}

// Outcome is what came of a confirmed quote.
type Outcome struct {
	// Order is nil when a change of seats needs no payment.
	Order   *Order `json:"order"`
	Message string `json:"message,omitempty"`
	// RecoveryWarning says that the order could not be saved on this device.
	RecoveryWarning string `json:"recovery_warning,omitempty"`
}

// Confirm sends a quote to the store, once: the quote is spent before the request leaves.
func (a Account) Confirm(ctx context.Context, quoteID string) (outcome Outcome, err error) {
	release, err := a.client.lock("cloud-checkout", 50*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return outcome, op.Errorf(op.Busy, "another order is being placed; wait for its answer")
	} else if err != nil {
		return outcome, err
	}
	defer release()
	var quote Quote
	if err := a.update(func(s *state) error {
		if s.Quote == nil || s.Quote.ID != quoteID || a.client.now().After(s.Quote.ExpiresAt) {
			return op.Errorf(op.Conflict, "this quote has been used, replaced or has expired; nothing was ordered now")
		}
		quote, s.Quote = *s.Quote, nil
		return nil
	}); err != nil {
		return outcome, err
	}
	r, source := request{path: "/api/billing/checkout", body: quote.Selection}, "subscription"
	if quote.Plan == "" {
		r, source = request{path: "/api/billing/lab/" + string(quote.LabID) + "/seats", body: Selection{Seats: quote.Seats, Provider: quote.Provider}}, "lab-seats"
	}
	reply, err := ask[struct {
		Payment
		Status  string `json:"status"`
		Message string `json:"message"`
		Seats   int    `json:"new_total_seats"`
	}](ctx, a, r)
	if outcome.Message = reply.Message; reply.whole() {
		// It is saved under the account that made it, even if the login has changed since.
		outcome.Order = &Order{Payment: reply.Payment, CreatedAt: a.client.now(), Source: source, Status: Unverified}
		if err := a.save(*outcome.Order); err != nil {
			outcome.RecoveryWarning = fmt.Sprintf("the order was placed, but it cannot be reopened from this device, so note its number: %v", err)
		}
	} else if settled := quote.Plan == "" && reply.OrderNo == "" && (reply.Status != "" || reply.Seats > 0); err == nil && !settled {
		err = fmt.Errorf("the store's answer lacks part of the order; %w", ErrUnknownOutcome)
	}
	if errors.Is(err, ErrStale) && outcome.Order != nil {
		err = fmt.Errorf("the order %s was placed for %s, and is among that account's orders; %w", reply.OrderNo, a.User.Name(), err)
	}
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

// Terms are the quote's names and values, to show before it is confirmed.
func (q Quote) Terms() [][2]string {
	terms := [][2]string{{"Plan", q.Title}, {"Domain", q.Domain}, {"Period", q.Period}, {"Seats", ""}, {"Pay with", q.Provider}, {"Amount", ""}}
	if q.Seats > 0 {
		terms[3][1] = fmt.Sprint(q.Seats)
	}
	if q.Amount > 0 {
		terms[5][1] = q.Amount.String()
	}
	return slices.DeleteFunc(terms, func(term [2]string) bool { return term[1] == "" })
}
