package kernel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"omicos/internal/human"
	"omicos/internal/jsonx"
)

// jupyterKernel is a supervised Jupyter kernel. It differs from a driver only in the questions that it answers.
type jupyterKernel struct{ *supervised }

// startJupyter uses socket files unless the kernelspec asks for ports, which
// any user of the machine can read from. A kernel that lacks them exits at once.
func startJupyter(ctx context.Context, spec Spec) (Kernel, error) {
	k, err := startSupervised(ctx, spec)
	if _, exited := errors.AsType[earlyExit](err); exited && !spec.Jupyter.TCP {
		return nil, fmt.Errorf("%w\nIf this kernel works in Jupyter, it may not support private socket files. To use loopback ports, "+
			`where other users of this machine can read its output, add "metadata": {"omicos": {"transport": "tcp"}} to its kernel.json`, err)
	}
	if err != nil {
		return nil, err
	}
	return jupyterKernel{k}, nil
}

func (k jupyterKernel) unable(what string) error {
	return fmt.Errorf("this %s kernel runs over the Jupyter protocol, which has no way to %s", k.language.Title(), what)
}

func (k jupyterKernel) Variables() ([]Variable, error) { return nil, k.unable("list variables") }

// askAt sends a request about a place in code. The protocol counts code points.
func askAt[Answer any](k jupyterKernel, request, code string, cursor int) (Answer, error) {
	position := utf8.RuneCountInString(code[:min(max(cursor, 0), len(code))])
	return ask[Answer](k.supervised, request, string(jsonx.Raw(map[string]any{"code": code, "cursor_pos": position, "detail_level": 0})))
}

func (k jupyterKernel) Complete(code string, cursor int) (Completion, error) {
	reply, err := askAt[struct {
		Matches []string `json:"matches"`
		Start   int      `json:"cursor_start"`
	}](k, "complete_request", code, cursor)
	return Completion{Start: min(byteOffset(code, reply.Start), max(cursor, 0)), Matches: reply.Matches}, err
}

func (k jupyterKernel) Help(code string, cursor int) (string, error) {
	reply, err := askAt[struct {
		Data Bundle `json:"data"`
	}](k, "inspect_request", code, cursor)
	text, _ := reply.Data.Text("text/plain")
	return human.Text(strings.ReplaceAll(text, "_\b", "")), err // R underlines by overstriking
}

func byteOffset(text string, codePoints int) int {
	for offset := range text {
		if codePoints <= 0 {
			return offset
		}
		codePoints--
	}
	return len(text)
}
