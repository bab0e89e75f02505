package atlas

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"omicos/internal/op"
)

// fault is a refusal. A tool's caller gets only its stable code, and the owner the reason as well.
func fault(code, format string, arguments ...any) error {
	kind := op.Invalid
	switch {
	case strings.HasSuffix(code, "_NOT_FOUND") || code == notInitialized:
		kind = op.NotFound
	case strings.HasSuffix(code, "_CONFLICT") || strings.HasSuffix(code, "_EXISTS"):
		kind = op.Conflict
	case strings.HasSuffix(code, "_CORRUPT"):
		kind = op.Damaged
	}
	return op.Errorf(kind, "%s: %s", code, fmt.Sprintf(format, arguments...))
}

const notInitialized = "LEDGER_NOT_INITIALIZED"

// Code is the stable code of an error from the atlas.
func Code(err error) string {
	code, _, _ := strings.Cut(err.Error(), ":")
	switch {
	case code != "" && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "":
		return code
	case op.CodeOf(err) == op.Damaged:
		return "LEDGER_CORRUPT"
	}
	return "OPERATION_FAILED"
}

// need is the fault, unless the condition holds. cmp.Or picks the first of several.
func need(holds bool, code, format string, arguments ...any) error {
	if holds {
		return nil
	}
	return fault(code, format, arguments...)
}

func oneOf(code, name, value string, values ...string) error {
	return need(slices.Contains(values, value), code, "%s is one of %s, not %q", name, strings.Join(values, ", "), value)
}

func checkText(code, name, text string, most int) error {
	return need(strings.TrimSpace(text) != "" && utf8.RuneCountInString(text) <= most, code, "%s takes 1 to %d characters", name, most)
}

func checkID(name, id string) error {
	const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	return need(id != "" && len(id) <= 96 && strings.Contains(alphanumerics, id[:1]) && strings.Trim(id, alphanumerics+"_.-") == "",
		"INVALID_IDENTIFIER", "%s takes up to 96 letters, digits, _, . and -, and starts with a letter or digit; %q does not", name, id)
}

func newID(kind string) string { return kind + "_" + strings.ReplaceAll(uuid.NewString(), "-", "") }

func (w Window) bounds(farthest int) (limit int, err error) {
	if limit = 30; w.Limit != nil {
		limit = *w.Limit
	}
	return limit, need(limit >= 1 && limit <= 100 && w.Offset >= 0 && w.Offset <= farthest, "PAGE_INVALID", "limit is from 1 to 100, and offset from 0 to %d", farthest)
}

// cut makes a page of items that start at offset and may go on.
func cut[T any](items []T, offset, limit int) ([]T, More) {
	if len(items) <= limit {
		return items, More{}
	}
	return items[:limit], More{true, new(offset + limit)}
}
