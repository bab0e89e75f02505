package cloud

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omicos/cloud/mock"
	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	_ "omicos/internal/testenv/seeded"
)

// shopper is a user of a mock store, with a clock that the test moves.
type shopper struct {
	*Client
	t     *testing.T
	store *mock.Store
	clock time.Time
}

func visit(t *testing.T) *shopper {
	s := &shopper{t: t, store: mock.Start(t), clock: time.Now()}
	s.Client = must(New(s.store.URL, t.TempDir(), true))
	s.now = func() time.Time { return s.clock }
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *shopper) login() Account {
	account := must(s.Account())
	must(account.BeginLogin(s.t.Context()))
	s.clock = s.clock.Add(2 * time.Second)
	must(account.pollLogin(s.t.Context()))
	return must(s.Account())
}

func (s *shopper) sent(part string, want ...string) {
	s.t.Helper()
	if got := s.store.Requests(part); !slices.Equal(got, want) {
		s.t.Errorf("sent %q, want %q", got, want)
	}
}

func says[T any](t *testing.T, part string) func(T, error) {
	return func(_ T, err error) {
		t.Helper()
		testenv.Contains(t, fmt.Sprint(err), part)
	}
}

const bearer = " Bearer " + mock.Token

var pro = Selection{Plan: "pro", Period: "monthly", Provider: "wechat"}

func TestOnlyABareSafeOriginIsAStore(t *testing.T) {
	for base, ok := range map[string]bool{
		"https://a.example/": true, "http://127.0.0.1:1": true, "http://[::1]:1": true, "http://a.example": false, "a.example": false,
		"https://u:p@a.example": false, "https://a.example/api": false, "https://a.example?x": false, "https://a.example#x": false,
	} {
		if _, err := New(base, "", true); (err == nil) != ok {
			t.Errorf("%s: %v", base, err)
		}
	}
}

func TestLoginPollsGentlyAndKeepsItsTokenToItself(t *testing.T) {
	s := visit(t)
	account := must(s.Account())
	if first := must(account.BeginLogin(t.Context())); first.Code != "WXYZ-1234" || must(account.BeginLogin(t.Context())).Code != first.Code {
		t.Error(first)
	}
	s.clock = s.clock.Add(1900 * time.Millisecond)
	must(account.pollLogin(t.Context()))
	s.sent("/api/auth", "POST /api/auth/cli-device-code {}")

	account = s.login()
	path := filepath.Join(s.folder, stateFile)
	if account.User.Name() != "mei@lab.example" || must(os.Stat(path)).Mode().Perm() != 0o600 || strings.Contains(string(must(os.ReadFile(path))), "process-secret") {
		t.Error(account)
	}
	must(account.Plans(t.Context(), "omics"))
	s.sent("/api/plans", "GET /api/plans?domain=omics")
	s.store.Handle("GET /api/labs", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, `{"detail": {"message": "bad `+r.Header.Get("Authorization")+`"}}`, http.StatusForbidden)
	})
	says[[]Lab](t, "the store says: bad Bearer [token]")(account.Labs(t.Context()))

	other := mock.Start(t)
	s.store.Handle("GET /api/labs", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	says[[]Lab](t, "redirects")(account.Labs(t.Context()))
	says[[]Lab](t, "not logged in")(must(must(New(other.URL, s.folder, true)).Account()).Labs(t.Context()))
	if len(other.Requests("")) > 0 {
		t.Error("another origin was contacted")
	}
}

func TestLoginIsRefusedOrDropped(t *testing.T) {
	s := visit(t)
	says[Login](t, "at a terminal")(must(must(New(s.base, s.folder, false)).Account()).BeginLogin(t.Context()))
	account := must(s.Account())
	must(account.BeginLogin(t.Context()))
	s.store.Handle("POST /api/auth/cli-poll", func(w http.ResponseWriter, _ *http.Request) {
		_ = s.Logout()
		_, _ = fmt.Fprint(w, `{"status": "approved", "user_token": "late", "user": {"id": "7"}}`)
	})
	s.clock = s.clock.Add(2 * time.Second)
	if err := account.AwaitLogin(t.Context()); !errors.Is(err, ErrStale) || must(s.Account()).User != nil {
		t.Error("an approval after logout was kept", err)
	}
	s.store.Reply("POST /api/auth/cli-device-code", `{"device_code": "d", "user_code": "u", "verification_uri": "http://elsewhere.example/"}`)
	says[Login](t, "not safe")(must(s.Account()).BeginLogin(t.Context()))
}

func TestConfirmingTwiceSendsOneOrder(t *testing.T) {
	s := visit(t)
	account := s.login()
	quote := must(account.Quote(t.Context(), pro))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { _, _ = account.Confirm(t.Context(), quote.ID) })
	}
	all.Wait()
	s.sent("checkout", `POST /api/billing/checkout {"plan_code":"pro","period":"monthly","provider":"wechat"}`+bearer)
	if orders := must(account.Orders("")).Orders; quote.Amount != 1990 || len(orders) != 1 || orders[0].Status != Unverified || orders[0].PayURL != "" {
		t.Error(quote, orders)
	}
}

func TestAnUnknownOutcomeIsNeverSentAgain(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"time-out": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"cut":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"gateway":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"partial":  func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"order_no": "ord_1"}`) },
	} {
		s := visit(t)
		account := s.login()
		quote := must(account.Quote(t.Context(), pro))
		s.store.Handle("POST /api/billing/checkout", answer)
		s.timeout = time.Second
		_, err := account.Confirm(t.Context(), quote.ID)
		says[Outcome](t, "has been used")(account.Confirm(t.Context(), quote.ID))
		if !errors.Is(err, ErrUnknownOutcome) || len(s.store.Requests("checkout")) != 1 {
			t.Error(name, err)
		}
	}
}

func TestARequestThatNeverLeftHasAKnownOutcome(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	s := visit(t)
	account := s.login()
	quote := must(account.Quote(t.Context(), pro))
	s.base = untrusted.URL
	_, err := account.Confirm(t.Context(), quote.ID)
	if testenv.Contains(t, fmt.Sprint(err), "cannot be reached", "certificate"); errors.Is(err, ErrUnknownOutcome) || !Passing(err) {
		t.Error(err)
	}
}

func TestAnOrderThatOutlivesItsLoginIsNamed(t *testing.T) {
	s := visit(t)
	account := s.login()
	s.store.Handle("POST /api/billing/checkout", func(w http.ResponseWriter, _ *http.Request) {
		_ = s.Logout()
		_, _ = fmt.Fprint(w, mock.Payment("ord_1", "19.9"))
	})
	says[Outcome](t, "ord_1 was placed for mei@lab.example")(account.Confirm(t.Context(), must(account.Quote(t.Context(), pro)).ID))
	account = s.login()
	must(account.Reopen(t.Context(), "ord_1"))
	says[OrderPage](t, "placed no order")(account.Orders("ord_2"))
}

// A reply that is taken must be one that can be saved and read back, or an order would be lost.
func FuzzPayment(f *testing.F) {
	f.Add(mock.Payment("ord_1", "19.9"))
	f.Add(`{"order_no": 7, "expires_at": "2099-01-15 12:00:00.5"}`)
	f.Add(`{"expires_at": "2099-01-15T12:00:00+24:00"}`)
	f.Add(`{"expires_at": ""}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var given, kept Payment
		if _ = refusal(http.StatusBadRequest, []byte(reply)); jsonx.Unmarshal([]byte(reply), &given) != nil {
			return
		}
		if err := jsonx.Unmarshal(jsonx.Raw(given), &kept); err != nil || kept.OrderNo != given.OrderNo || !kept.ExpiresAt.Equal(given.ExpiresAt.Time) {
			t.Fatal(given, kept, err)
		}
	})
}

func TestOnlyTheLatestFreshQuoteOfThisLoginOrders(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := visit(t)
		account, orders, live := s.login(), 0, ""
		made := []Quote{{ID: "none"}}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"quote", "quote", "bad quote", "confirm", "confirm", "wait", "login"}), 1, 6).Draw(r, "steps") {
			switch step {
			case "quote":
				made = append(made, must(account.Quote(t.Context(), pro)))
				live = made[len(made)-1].ID
			case "bad quote":
				_, _ = account.Quote(t.Context(), Selection{Plan: "pro", Period: "quarterly", Provider: "wechat"})
				live = ""
			case "wait":
				s.clock, live = s.clock.Add(quoteLasts+time.Second), ""
			case "login":
				account, live = s.login(), ""
			case "confirm":
				id := rapid.SampledFrom(made).Draw(r, "quote").ID
				if _, _ = account.Confirm(t.Context(), id); id == live {
					orders, live = orders+1, ""
				}
			}
		}
		if got := len(s.store.Requests("checkout")); got != orders {
			r.Fatalf("%d orders, want %d", got, orders)
		}
	})
}

func TestWhatCannotBeBought(t *testing.T) {
	s := visit(t)
	account := s.login()
	for want, selection := range map[string]Selection{
		"Free is not sold": {Plan: "free", Period: "yearly"}, "Lab is not sold": {Plan: "lab", Period: "quarterly", Seats: 3, LabName: "x"},
		"at least 3": {Plan: "lab", Period: "yearly", Seats: 2, LabName: "x"}, "only its owner": {Seats: 50, LabID: "lab_2"},
		"a lab's ID": {Seats: 5, LabID: "../x"}, "a domain": {Plan: "pro", Domain: "a&b"}, "no plan": {Plan: "max"}, "100000 seats": {Seats: 100_001, LabID: "lab_1"},
	} {
		selection.Provider = "alipay"
		says[Quote](t, want)(account.Quote(t.Context(), selection))
	}
	if quote := must(account.Quote(t.Context(), Selection{Plan: "lab", Period: "yearly", Provider: "alipay", Seats: 4, LabName: "New"})); quote.Amount.String() != "¥600.00" {
		t.Error(quote)
	}
	if outcome := must(account.Confirm(t.Context(), must(account.Quote(t.Context(), Selection{Provider: "alipay", Seats: 4, LabID: "lab_1"})).ID)); outcome.Order != nil {
		t.Error(outcome)
	}
	s.sent("POST /api/billing", `POST /api/billing/lab/lab_1/seats {"provider":"alipay","seats":4}`+bearer)
	s.login()
	says[Quote](t, ErrStale.Error())(account.Quote(t.Context(), pro))
}

func TestAReopenedOrderShowsItsCodeOnlyWhileThatPaymentIsDue(t *testing.T) {
	s := visit(t)
	account := s.login()
	must(account.Confirm(t.Context(), must(account.Quote(t.Context(), pro)).ID))
	pending := mock.Status("ord_1", "pending", 1990)
	for reply, link := range map[string]string{
		pending: mock.PayLink, mock.Status("ord_1", "paid", 1990): "", mock.Status("ord_1", "pending", 2990): "",
		strings.Replace(pending, "wechat", "alipay", 1): "", strings.Replace(pending, "2099", "2001", 1): "",
	} {
		if s.store.Reply("GET /api/billing/orders/ord_1", reply); must(account.Reopen(t.Context(), "ord_1")).PayURL != link {
			t.Error(reply)
		}
	}
	s.store.Reply("GET /api/billing/orders/ord_1", mock.Status("ord_2", "paid", 1990))
	says[Order](t, "did not answer for")(account.Reopen(t.Context(), "ord_1"))

	s.store.Reply("POST /api/auth/cli-poll", `{"status": "approved", "user_token": "`+mock.Token+`", "user": {"id": 8}}`)
	account = s.login()
	says[Order](t, "placed no order")(account.Reopen(t.Context(), "ord_1"))

	const newer = `{"format": 2}`
	_ = os.WriteFile(filepath.Join(s.folder, ordersFile), []byte(newer), 0o600)
	outcome := must(account.Confirm(t.Context(), must(account.Quote(t.Context(), pro)).ID))
	if outcome.Order.PayURL == "" || outcome.RecoveryWarning == "" || string(must(os.ReadFile(filepath.Join(s.folder, ordersFile)))) != newer {
		t.Error(outcome)
	}
}

func TestMembershipsAreKnownOrAnError(t *testing.T) {
	s := visit(t)
	account := s.login()
	standing := must(account.Standing(t.Context()))
	if !bool(standing.Memberships[0].AutoRenew) || standing.Memberships[1].Origin() != LabSeat || account.Dismiss(standing.Reminders[0]) != nil || len(must(account.Standing(t.Context())).Reminders) > 0 {
		t.Error(standing)
	}
	if account.SetRenewal(t.Context(), "imaging", false) == nil || account.SetRenewal(t.Context(), "omics", false) != nil {
		t.Error("the wrong domain was changed")
	}
	s.sent("cancel", "POST /api/billing/subscription/cancel?domain=omics {}"+bearer)

	const row = `{"domain": "a", "plan_code": "p", "expires_at": "2099-01-01"}`
	for _, rows := range []string{`null`, "[" + row + "," + row + "]", `[{"domain": "a", "plan_code": "p", "expires_at": "soon"}]`, `[{"domain": "a", "plan_code": "p"}]`} {
		s.store.Reply("GET /api/billing/subscriptions", `{"subscriptions": `+rows+`}`)
		says[Standing](t, "unknown")(account.Standing(t.Context()))
	}
}

func TestInvoices(t *testing.T) {
	s := visit(t)
	account := s.login()
	wanted := InvoiceRequest{Orders: must(account.Invoicing(t.Context())).Open(), BuyerType: "personal", Buyer: "Mei", Kind: "special"}
	if account.RequestInvoice(t.Context(), wanted) == nil || account.WithdrawInvoice(t.Context(), "a/b") == nil {
		t.Error("a wrong request was taken")
	}
	wanted.Kind = "normal"
	if err := errors.Join(account.RequestInvoice(t.Context(), wanted), account.WithdrawInvoice(t.Context(), "inv_1")); err != nil {
		t.Error(err)
	}
	s.sent("POST /api/billing",
		`POST /api/billing/invoicing/invoices {"order_nos":["ord_0"],"buyer_type":"personal","buyer_title":"Mei","invoice_kind":"normal"}`+bearer,
		"POST /api/billing/invoicing/invoices/inv_1/withdraw"+bearer)
}
