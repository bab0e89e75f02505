package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omicos/internal/jsonx"
)

type labelled struct {
	Header
	Text  string   `json:"text"`
	Tags  []string `json:"tags"`
	State string   `json:"state"`
}

func TestTheSieveLosesNoMatch(t *testing.T) {
	t.Parallel()
	text := rapid.StringOf(rapid.SampledFrom([]rune("aAbZz :,@[]\"\\\n\t/<&éÉΣσж线粒体😀\u2028")))
	rapid.Check(t, func(t *rapid.T) {
		wanted := text.Draw(t, "wanted")
		held := text.Draw(t, "before") + strings.ToUpper(wanted) + text.Draw(t, "after")
		r := labelled{Text: held, Tags: []string{text.Draw(t, "tag")}}
		if rapid.Bool().Draw(t, "in a list") {
			r.Text, r.Tags = "", append(r.Tags, held)
		}
		stored, _ := jsonx.Canonical(r)
		if passes := (Query[*labelled]{Search: wanted, Fields: []string{"text", "tags"}}).filter(); passes != nil && !passes(stored) {
			t.Fatalf("%q was not found in %s", wanted, stored)
		}
	})
}

func TestRareMatchesPageInOrder(t *testing.T) {
	t.Parallel()
	ledger, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = ledger.Close() }()
	table := Table[*labelled]{Kind: "labelled", Quiet: true}
	var want, got []string
	err = ledger.Update(func(tx Tx) (err error) {
		for i := 0; i < 3000 && err == nil; i++ {
			r := &labelled{Header: Header{ID: Hash(fmt.Append(nil, i))}, Text: "common", State: "needle"}
			if i%251 == 0 {
				r.Text, want = "a Needle", slices.Insert(want, 0, r.ID)
			}
			err = table.Put(tx, r)
		}
		query := Query[*labelled]{Limit: 5, Search: "NEEDLE", Fields: []string{"text"}, Has: []string{Member("state", "needle")}, Text: func(r *labelled) []string { return []string{r.Text} }}
		for more := err == nil; more; more = query.Before != "" {
			var page Page[*labelled]
			page, err = table.Page(tx, query)
			for _, r := range page.Items {
				got = append(got, r.ID)
			}
			query.Before = page.Next
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %d of %d, %v", len(got), len(want), err)
	}
}

func FuzzSieve(f *testing.F) {
	f.Add("ratio", `a "b":`, `\`, ":")
	f.Add(":x", "", "线粒体", `":`)
	f.Add("text", "[", ",", "text")
	f.Fuzz(func(t *testing.T, wanted, before, after, other string) {
		if !utf8.ValidString(wanted) {
			return
		}
		passes := (Query[*labelled]{Search: wanted, Fields: []string{"text", "tags"}, Has: []string{Member("state", other)}}).filter()
		for _, r := range []labelled{{Text: before + wanted + after, Tags: []string{other}}, {Tags: []string{other, before + wanted + after}}} {
			r.State = other
			if stored, _ := jsonx.Canonical(r); !passes(stored) {
				t.Fatalf("%q was not found in %s", wanted, stored)
			}
		}
		if got, want := (needle{text: wanted}).in([]byte(before+after+other)), strings.Index(before+after+other, wanted); got != want {
			t.Fatalf("found at %d, not %d", got, want)
		}
		passes([]byte(before + wanted + after)) // a damaged record
	})
}
