package cloud

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"omicos/internal/op"
)

// Payment is what the store asks for one order.
type Payment struct {
	OrderNo   ID     `json:"order_no"`
	Amount    Yuan   `json:"amount_rmb"`
	Currency  string `json:"currency"`
	Provider  string `json:"provider"`
	PayURL    string `json:"pay_url,omitempty"`
	ExpiresAt Moment `json:"expires_at"`
}

func (p Payment) whole() bool {
	const longestLink = 8192
	return checkName("", p.OrderNo, longestID) == nil && p.Amount > 0 && p.Provider != "" && p.PayURL != "" && len(p.PayURL) <= longestLink && !p.ExpiresAt.IsZero()
}

// Order is one that this device placed. It has a PayURL only while that may be shown.
type Order struct {
	Payment
	CreatedAt time.Time `json:"created_at"`
	Source    string    `json:"source"`
	// Status is the store's, as of CheckedAt.
	Status    string    `json:"status"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
}

// The statuses that omicos acts on. The store may have others.
const (
	Unverified = "unverified"
	Pending    = "pending"
	Paid       = "paid"
)

// ledger is cloud-orders.json: each account's orders, newest first.
type ledger struct {
	Accounts map[string][]Order `json:"accounts"`
}

func (a Account) key() string { return a.Server + " " + string(a.User.ID) }

func (a Account) save(order Order) error {
	return update(a.client, ordersFile, func(l *ledger) error {
		if l.Accounts == nil {
			l.Accounts = map[string][]Order{}
		}
		orders := l.Accounts[a.key()]
		if at := find(orders, order.OrderNo); at >= 0 {
			orders[at] = order
		} else {
			l.Accounts[a.key()] = slices.Insert(orders, 0, order)
		}
		return nil
	})
}

func find(orders []Order, number ID) int {
	return slices.IndexFunc(orders, func(order Order) bool { return order.OrderNo == number })
}

func (a Account) saved() ([]Order, error) {
	_, err := a.state()
	if err = cmp.Or(err, a.loggedIn()); err != nil {
		return nil, err
	}
	l, err := load[ledger](a.client, ordersFile)
	return l.Accounts[a.key()], err
}

// OrderPage is up to 50 orders.
type OrderPage struct {
	Orders []Order `json:"orders"`
	Next   ID      `json:"next,omitempty"`
	Scope  string  `json:"scope"`
}

// Orders lists those placed from this device, after the one that the last page named. It uses no network.
func (a Account) Orders(before ID) (OrderPage, error) {
	const pageSize = 50
	orders, err := a.saved()
	last := find(orders, before)
	if err == nil && before != "" && last < 0 {
		return OrderPage{}, errNoOrder(before)
	}
	page := OrderPage{Orders: orders[last+1:], Scope: "orders placed from this device only, each with its status as last checked"}
	if len(page.Orders) > pageSize {
		page.Orders, page.Next = page.Orders[:pageSize], page.Orders[pageSize-1].OrderNo
	}
	for i := range page.Orders {
		page.Orders[i].PayURL = ""
	}
	return page, err
}

// Reopen is Check for a saved order.
func (a Account) Reopen(ctx context.Context, number ID) (Order, error) {
	orders, err := a.saved()
	if at := find(orders, number); at >= 0 {
		return a.Check(ctx, orders[at])
	}
	return Order{}, cmp.Or(err, errNoOrder(number))
}

func errNoOrder(number ID) error {
	return op.Errorf(op.NotFound, "this account placed no order %q from this device", number)
}

// Check asks the store for an order's status. The link to pay stays only while the same payment is still due.
func (a Account) Check(ctx context.Context, order Order) (Order, error) {
	if err := checkName("an order's number", order.OrderNo, longestID); err != nil {
		return Order{}, err
	}
	reply, err := ask[struct {
		OrderNo   ID     `json:"order_no"`
		Status    string `json:"status"`
		Amount    Cents  `json:"amount_rmb_cents"`
		Provider  string `json:"provider"`
		ExpiresAt Moment `json:"expires_at"`
	}](ctx, a, request{path: "/api/billing/orders/" + string(order.OrderNo)})
	if err == nil && (reply.OrderNo != order.OrderNo || reply.Status == "") {
		err = fmt.Errorf("the store did not answer for the order %s", order.OrderNo)
	}
	if err != nil {
		return Order{}, err
	}
	order.Status, order.CheckedAt = reply.Status, a.client.now()
	_ = a.save(order) // the status in the list is only ever the last one known
	if reply.Status != Pending || reply.Amount != order.Amount.Cents() || reply.Provider != order.Provider || !reply.ExpiresAt.After(order.CheckedAt) {
		order.PayURL = ""
	}
	return order, nil
}

// PaymentPoll is the pause between two questions about an order that is on screen.
const PaymentPoll = 3 * time.Second
