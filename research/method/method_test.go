package method

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/internal/tomlfile"
	"omicos/record"
	"omicos/research/review"
	"omicos/research/review/reviewtest"
	"omicos/store"
)

func sample(key, body string) Method {
	return Method{Key: key, Version: "1.0", Title: "QC", Body: body, Authors: []string{"Ada"}, License: License{ID: "MIT"}}
}

func TestOnlyWhatIsPublishedHereCanBePinned(t *testing.T) {
	t.Parallel()
	host, _ := reviewtest.Host(t)
	s, owner := New(host), reviewtest.Owner()
	rapid.Check(t, func(t *rapid.T) {
		prefix := uuid.NewString()
		keys := []string{prefix + "a", prefix + "b", prefix + "c"}
		bodies, states := map[string]string{}, map[string]string{}
		read := func(key string) *Entry {
			page, _ := s.read(review.Query{Query: record.Query{ID: key + "@1.0"}})
			return append(page.Items, nil)[0]
		}
		t.Repeat(map[string]func(*rapid.T){
			"import": func(t *rapid.T) {
				pack, allowed := Pack{Schema: Schema}, true
				for _, at := range rapid.SliceOfNDistinct(rapid.IntRange(0, 2), 1, 3, rapid.ID).Draw(t, "keys") {
					m := sample(keys[at], rapid.SampledFrom([]string{"one", "two"}).Draw(t, "body"))
					pack.Methods, allowed = append(pack.Methods, m), allowed && (bodies[m.Key] == "" || bodies[m.Key] == m.Body)
				}
				if _, err := s.importPack(owner, ImportInput{uuid.NewString(), pack}); (err == nil) != allowed {
					t.Fatalf("allowed is %v, and the error %v", allowed, err)
				}
				for _, m := range pack.Methods {
					if allowed && bodies[m.Key] == "" {
						bodies[m.Key], states[m.Key] = m.Body, record.Draft
					}
				}
			},
			"decide": func(t *rapid.T) {
				key, to := keys[rapid.IntRange(0, 2).Draw(t, "key")], rapid.SampledFrom([]string{Published, review.Withdrawn}).Draw(t, "to")
				if e := read(key); e != nil {
					if _, err := s.Decide(owner, record.Decision{Edit: e.Edit(uuid.NewString()), State: to, Note: "why"}); (err == nil) != (to != states[key]) {
						t.Fatalf("from %s to %s: %v", states[key], to, err)
					}
					states[key] = to
				}
			},
			"": func(t *rapid.T) {
				for _, key := range keys {
					e := read(key)
					if (e == nil) != (states[key] == "") || e != nil && (e.State != states[key] || e.Method.Body != bodies[key]) {
						t.Fatalf("want %q, got %+v", states[key], e)
					} else if e == nil {
						continue
					}
					_ = host.Ledger.View(func(tx store.Tx) error {
						pin := e.reference()
						_, err := CheckPin(tx, pin)
						pin.Version = "2"
						if _, altered := CheckPin(tx, pin); (err == nil) != (e.State == Published) || altered == nil || store.Hash([]byte(pin.Text)) != e.ID {
							t.Errorf("a pin of a %s method: %v, and altered: %v", e.State, err, altered)
						}
						return nil
					})
				}
			},
		})
	})
}

func TestAFaultyMethodIsNamed(t *testing.T) {
	t.Parallel()
	for says, spoil := range map[string]func(*Method){
		"the key":   func(m *Method) { m.Key = "a B" },
		`key ".a"`:  func(m *Method) { m.Key = ".a" },
		"a digit":   func(m *Method) { m.Version = "v1" },
		"authors":   func(m *Method) { m.Authors = nil },
		"source 1":  func(m *Method) { m.Sources = []string{"http://example.org"} },
		"source 2":  func(m *Method) { m.Sources = []string{"https://example.org", "https://ada:secret@example.org"} },
		"to 32000 ": func(m *Method) { m.Body = strings.Repeat("字", 32_001) },
	} {
		m := sample("qc", "text")
		spoil(&m)
		if got := fmt.Sprint(Pack{Schema: Schema, Methods: []Method{m}}.Check()); !strings.Contains(got, says) || strings.Contains(got, "secret") {
			t.Errorf("want %q, got %s", says, got)
		}
	}
}

func TestTheChecklistsAreAPack(t *testing.T) {
	t.Parallel()
	if pack := Checklists(); pack.Check() != nil || len(pack.Methods) != 4 || pack.Methods[0].Name() != "builtin.anndata-audit@1.0.0" {
		t.Fatalf("%d methods, %v", len(pack.Methods), pack.Check())
	}
}

// What a file gives is refused, or else is the same once it has been exported and read again.
func FuzzPack(f *testing.F) {
	f.Add("\ufeffKey = 'qc'\r\nversion = '1'\ntitle = 'T'\nbody = \"\"\"\nB\"\"\"\nauthors = ['a']\n[license]\nid = 'MIT'")
	f.Add(`{"schema": "omicos.methods/1", "methods": [{"key": 1}], "originReceipts": [{}]}`)
	f.Add("[[methods]]\nversion = 1.0\nsources = [2026-01-01, nan]")
	f.Fuzz(func(t *testing.T, text string) {
		var file, again File
		if tomlfile.Read("file", []byte(text), &file) != nil || file.Pack().Check() != nil {
			return
		}
		m := file.Pack().Methods[0]
		if err := tomlfile.Read("file", jsonx.Raw(Export(&Entry{Method: m})), &again); err != nil || again.Pack().Methods[0].id() != m.id() {
			t.Fatal(err, m, again)
		}
	})
}

func TestAKeyNamesAMethodOnlyWhileItHasOneVersion(t *testing.T) {
	t.Parallel()
	host, _ := reviewtest.Host(t)
	s, m := New(host), sample("qc", "text")
	for _, step := range [][2]string{{"1.0", "<nil>"}, {"2.0", "name one of qc@2.0, qc@1.0"}} {
		m.Version = step[0]
		_, _ = s.importPack(reviewtest.Owner(), ImportInput{uuid.NewString(), Pack{Schema: Schema, Methods: []Method{m}}})
		_, err := s.read(review.Query{Query: record.Query{ID: "qc"}})
		testenv.Contains(t, fmt.Sprint(err), step[1])
	}
}
