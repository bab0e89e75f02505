package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omicos/cloud/mock"
	"omicos/internal/testenv"
)

// scan reads the QR code on a screen with zbar, from a picture of its block characters.
func scan(t *testing.T, screen string) string {
	const columns, scale = 100, 4
	var picture strings.Builder
	lines := strings.Split(screen, "\n")
	fmt.Fprintf(&picture, "P1 %d %d\n", columns*scale, len(lines)*2*scale)
	for _, line := range lines {
		cells := []rune(line + strings.Repeat(" ", columns))[:columns]
		for _, light := range []string{"█▀", "█▄"} {
			row := ""
			for _, cell := range cells {
				row += strings.Repeat(map[bool]string{true: "0 ", false: "1 "}[strings.ContainsRune(light, cell)], scale)
			}
			picture.WriteString(strings.Repeat(row+"\n", scale))
		}
	}
	path := filepath.Join(t.TempDir(), "screen.pbm")
	if err := os.WriteFile(path, []byte(picture.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	text, _ := exec.Command(testenv.Program(t, "zbarimg"), "--quiet", "--raw", "--nodbus", path).Output()
	return strings.TrimSpace(string(text))
}

func TestBuyingInTheStore(t *testing.T) {
	store, p := mock.Start(t), python(t, "1")
	configure(p, fmt.Sprintf("[cloud]\nbase = %q\n", store.URL))
	u := open(p, small)
	testenv.Contains(t, p.Must("call", "omicos_cloud_store"), `"loggedIn": false`)
	if sent := store.Requests(""); len(sent) > 0 {
		t.Fatal("the store was contacted before it was opened:", sent)
	}
	u.command("Store").sees("not logged in", "¥19.90").press("L").sees("WXYZ-1234").sees("mei@lab.example", "for each seat")
	u.press(down, enter).sees("monthly ¥19.90").press(enter).sees("sets the final amount").press(enter).loses("final amount")
	u.press(enter).sees("monthly ¥19.90").press(enter).sees("sets the final amount").press("y", "y").sees("Order ord_1", "Orders reopens")
	u.until("the code of the link", func(screen string) bool { return scan(t, screen) == mock.PayLink })

	u.press(esc).loses("Order ord_1").press(tab, tab, tab).sees("this device", "ord_1").press(enter).sees("Order ord_1")
	store.Reply("GET /api/billing/orders/ord_1", mock.Status("ord_1", "paid", 1990))
	u.sees("ord_1 is paid", "ends in 3 days", "lab seat").press("x").loses("ends in 3 days")
	u.press("c").sees("pro in omics runs until 2099-01-1").press("y")
	testenv.Eventually(t, "the cancellation", func() bool { return len(store.Requests("cancel?domain=omics")) == 1 })
	u.press(shiftTab, shiftTab).sees("no invoice yet").press(enter).sees("Buyer is").press(enter).sees("This is needed").press("Mei", enter).loses("Buyer is")
	if len(store.Requests("checkout")) != 1 || len(store.Requests(`"order_nos":["ord_0"],"buyer_type":"personal","buyer_title":"Mei"`)) != 1 {
		t.Error(store.Requests("POST"))
	}
}

func TestTheStoresCommandsNeedAPerson(t *testing.T) {
	t.Parallel()
	store, p := mock.Start(t), testenv.NewProject(t)
	base := "--cloud-base=" + store.URL
	p.Fails(1, []string{"at a terminal"}, "cloud", "login", base)
	p.AtTerminal("", "cloud", "login", base).Expect(t, 0)
	p.Fails(1, []string{"at a terminal"}, "cloud", "buy", "pro", "--yes", base)
	testenv.Contains(t, p.Run("exec", "!omicos cloud buy pro --yes "+base+" </dev/tty").String(), "at a terminal")
	p.AtTerminal("n\n", "cloud", "buy", "pro", base).Expect(t, 1, "¥19.90", "nothing was changed")
	if bought := p.AtTerminal("y\n", "cloud", "buy", "pro", "--no-wait", base); scan(t, bought.Stdout) != mock.PayLink || len(store.Requests("checkout")) != 1 {
		t.Error(bought)
	}
	shown := ""
	for _, command := range []string{"status", "plans", "orders", "labs", "invoices"} {
		shown += p.Must("cloud", command, base) + p.Must("cloud", command, base, "--json")
	}
	if testenv.Contains(t, shown, "mei@lab.example", "ends in 3 days", "unverified", "Liver lab", "inv_1"); strings.Contains(shown, mock.Token) || strings.Contains(shown, mock.PayLink) {
		t.Error(shown)
	}
	p.Must("cloud", "logout", base)
	p.Fails(1, []string{"not logged in"}, "cloud", "orders", base)
}
