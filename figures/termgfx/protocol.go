package termgfx

import (
	"fmt"
	"strings"

	"omicos/figures/termgfx/detect"
)

// Protocol names a way to show figures. The zero value is [Auto].
type Protocol detect.Method

// The protocols that a user can ask for.
const (
	Auto   = Protocol(detect.Auto)
	Kitty  = Protocol(detect.Kitty)
	Sixel  = Protocol(detect.Sixel)
	ITerm2 = Protocol(detect.ITerm2)
	Blocks = Protocol(detect.Blocks)
)

// ParseProtocol reads a setting: auto (or nothing), kitty, sixel, iterm2 or blocks.
func ParseProtocol(name string) (Protocol, error) {
	switch strings.ToLower(name) {
	case "", "auto":
		return Auto, nil
	case "kitty":
		return Kitty, nil
	case "sixel":
		return Sixel, nil
	case "iterm2":
		return ITerm2, nil
	case "blocks":
		return Blocks, nil
	}
	return Auto, fmt.Errorf("unknown graphics protocol %q: use auto, kitty, sixel, iterm2 or blocks", name)
}
