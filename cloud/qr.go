package cloud

import (
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"rsc.io/qr"
)

// QR draws a link in half blocks, two modules to a row, with a quiet margin. The blocks are the light modules.
func QR(link string) (rows []string, err error) {
	const margin = 2
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return nil, errors.New("the link is too long for a QR code")
	}
	ink := func(x, y int) int {
		if !code.Black(x, y) {
			return 1
		}
		return 0
	}
	for y := -margin; y < code.Size+margin; y += 2 {
		var row strings.Builder
		for x := -margin; x < code.Size+margin; x++ {
			row.WriteString([]string{" ", "▀", "▄", "█"}[ink(x, y)+2*ink(x, y+1)])
		}
		rows = append(rows, row.String())
	}
	return rows, nil
}

// QRPen draws light on dark, whatever the terminal's own colours.
var QRPen = ansi.Style{"97", "40"}
