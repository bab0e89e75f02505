// Package mock stands in for the cloud store on loopback. The real one takes money, so no test may reach it.
package mock

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// What the store gives out.
const (
	Token   = "user-token-5f3a9c"
	PayLink = "weixin://wxpay/bizpayurl?pr=Qx7mK2pzz"
)

// Store answers each request with fixed JSON, and records it.
type Store struct {
	URL string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []string
}

// Start serves a store with one user, who approves any login, until the test ends.
func Start(t testing.TB) *Store {
	s := &Store{handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	for route, reply := range map[string]string{
		"POST /api/auth/cli-device-code": `{"device_code": "device-1", "user_code": "WXYZ-1234", "verification_uri": "` + s.URL + `/device", "expires_in": 300, "interval": 1}`,
		"POST /api/auth/cli-poll":        `{"status": "approved", "user_token": "` + Token + `", "process_token": "process-secret", "user": {"id": 7, "email": "mei@lab.example"}}`,
		"GET /api/plans": `{"plans": [{"code": "free", "name": "Free", "monthly_price_rmb": 0, "yearly_price_rmb": null},
			{"code": "pro", "name": "pro", "display_name": "Pro", "tagline": "For one scientist", "monthly_price_rmb": 19.9, "yearly_price_rmb": 199}]}`,
		"GET /api/billing/subscriptions": `{"subscriptions": [{"domain": "omics", "plan_code": "pro", "expires_at": "2099-01-15 12:00:00", "auto_renew": 1},
			{"domain": "imaging", "plan_code": "plus", "expires_at": "2099-03-15T12:00:00Z", "auto_renew": false, "kind": "lab_seat"}]}`,
		"GET /api/billing/expiry-reminders":       `{"reminders": [{"domain": "omics", "plan_code": "pro", "expires_at": "2099-01-15", "state": "expiring_soon", "days_left": 3}]}`,
		"GET /api/billing/subscription":           `{"domain": "omics"}`,
		"POST /api/billing/subscription/cancel":   `{}`,
		"POST /api/billing/subscription/uncancel": `{}`,
		"POST /api/billing/checkout":              Payment("ord_1", "19.9"),
		"GET /api/billing/orders/ord_1":           Status("ord_1", "pending", 1990),
		"GET /api/billing/lab/pricing":            `{"min_seats": 3, "can_purchase": true, "currency": "CNY", "seat_price_monthly_rmb": 15, "seat_price_yearly_rmb": 150, "grants_plan": "pro"}`,
		"GET /api/labs": `{"labs": [{"id": "lab_1", "owner_id": 7, "name": "Liver lab", "seat_quota": 5, "status": "active"},
			{"id": "lab_2", "owner_id": 8, "name": "Core facility", "seat_quota": 40, "status": "active"}]}`,
		"POST /api/billing/lab/lab_1/seats": `{"status": "scheduled", "message": "4 seats from next month", "new_total_seats": 4}`,
		"GET /api/billing/invoicing": `{"paid_cents": 21890, "invoiced_cents": 1990, "remaining_cents": 19900, "min_invoice_cents": 1000, "daily_limit": 3, "submitted_today": 0,
			"orders": [{"order_no": "ord_0", "amount_rmb_cents": 19900, "plan_code": "pro", "paid_at": "2026-01-15T12:00:00Z", "invoiced": false}],
			"invoices": [{"id": "inv_1", "buyer_title": "Mei", "amount_rmb_cents": 1990, "status": "pending", "created_at": "2026-02-15T12:00:00Z", "orders": []}]}`,
		"POST /api/billing/invoicing/invoices":                `{}`,
		"POST /api/billing/invoicing/invoices/inv_1/withdraw": ``,
	} {
		s.Reply(route, reply)
	}
	return s
}

// Payment is the reply to a checkout.
func Payment(order, yuan string) string {
	return fmt.Sprintf(`{"order_no": %q, "amount_rmb": %s, "currency": "CNY", "provider": "wechat", "pay_url": %q, "expires_at": "2099-01-01T00:00:00Z"}`, order, yuan, PayLink)
}

// Status is the reply to a question about an order.
func Status(order, status string, cents int) string {
	return fmt.Sprintf(`{"order_no": %q, "status": %q, "amount_rmb_cents": %d, "provider": "wechat", "expires_at": "2099-01-01T00:00:00Z"}`, order, status, cents)
}

// Handle replaces the answer to a method and path.
func (s *Store) Handle(route string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[route] = handler
}

// Reply is Handle with fixed JSON.
func (s *Store) Reply(route, reply string) {
	s.Handle(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) })
}

// Requests lists those that hold part, each as its method, address, body and authorization.
func (s *Store) Requests(part string) (found []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.requests {
		if strings.Contains(request, part) {
			found = append(found, request)
		}
	}
	return found
}

func (s *Store) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	authorization := r.Header.Get("Authorization")
	s.mu.Lock()
	s.requests = append(s.requests, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", r.Method, r.URL, body, authorization)), " "))
	handler := s.handlers[r.Method+" "+r.URL.Path]
	s.mu.Unlock()
	switch public := strings.HasPrefix(r.URL.Path, "/api/auth/") || r.URL.Path == "/api/plans"; {
	case handler == nil:
		http.NotFound(w, r)
	case !public && authorization != "Bearer "+Token:
		http.Error(w, `{"detail": "not logged in"}`, http.StatusUnauthorized)
	default:
		handler(w, r)
	}
}
