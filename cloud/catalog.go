package cloud

import (
	"cmp"
	"context"
)

// Plan is one that the store sells. A period without a price above zero cannot be bought.
type Plan struct {
	Code        string `json:"code"`
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Tagline     string `json:"tagline,omitempty"`
	Monthly     Yuan   `json:"monthly_price_rmb"`
	Quarterly   Yuan   `json:"quarterly_price_rmb"`
	Yearly      Yuan   `json:"yearly_price_rmb"`
}

// LabPlan is the code of the plan that is sold by the seat.
const LabPlan = "lab"

// Periods are the lengths that a plan may be sold for.
func Periods() []string { return []string{"monthly", "quarterly", "yearly"} }

// Providers are the ways to pay.
func Providers() []string { return []string{"wechat", "alipay"} }

// Title is the plan's name for people.
func (p Plan) Title() string { return cmp.Or(p.DisplayName, p.Name, p.Code) }

// Price is for one period, or zero.
func (p Plan) Price(period string) Cents {
	return max(0, map[string]Yuan{"monthly": p.Monthly, "quarterly": p.Quarterly, "yearly": p.Yearly}[period].Cents())
}

// Plans reads the catalog of a service domain, or of the default one. It needs no login.
func (a Account) Plans(ctx context.Context, domain string) ([]Plan, error) {
	path, err := inDomain("/api/plans", domain)
	if err != nil {
		return nil, err
	}
	reply, err := ask[struct {
		Plans []Plan `json:"plans"`
	}](ctx, a, request{path: path, public: true})
	return reply.Plans, err
}

// LabPricing is the price of a seat.
type LabPricing struct {
	MinSeats    int    `json:"min_seats"`
	CanPurchase Flag   `json:"can_purchase"`
	Monthly     Yuan   `json:"seat_price_monthly_rmb"`
	Yearly      Yuan   `json:"seat_price_yearly_rmb"`
	GrantsPlan  string `json:"grants_plan"`
}

// Seat is one seat as a plan.
func (l LabPricing) Seat() Plan {
	return Plan{Code: LabPlan, Name: "Lab", Monthly: l.Monthly, Yearly: l.Yearly}
}

// LabPricing reads what seats cost this account.
func (a Account) LabPricing(ctx context.Context) (LabPricing, error) {
	return ask[LabPricing](ctx, a, request{path: "/api/billing/lab/pricing"})
}

// Lab is a group that shares seats.
type Lab struct {
	ID      ID     `json:"id"`
	OwnerID ID     `json:"owner_id"`
	Name    string `json:"name"`
	Seats   int    `json:"seat_quota"`
	Status  string `json:"status"`
	MyRole  string `json:"my_role,omitempty"`
}

// Labs lists those that the account is in.
func (a Account) Labs(ctx context.Context) ([]Lab, error) {
	reply, err := ask[struct {
		Labs []Lab `json:"labs"`
	}](ctx, a, request{path: "/api/labs"})
	return reply.Labs, err
}

// Owns reports whether the account may change a lab's seats.
func (a Account) Owns(lab Lab) bool { return a.User != nil && lab.OwnerID == a.User.ID }

// Prices are those of all Periods, with a dash for one that is not sold.
func (p Plan) Prices() (prices []string) {
	for _, period := range Periods() {
		price := "-"
		if p.Price(period) > 0 {
			price = p.Price(period).String()
		}
		prices = append(prices, price)
	}
	return prices
}
