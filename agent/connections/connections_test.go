package connections

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"omicos/feature"
	"omicos/internal/op"
	"omicos/internal/project"
	_ "omicos/internal/testenv/seeded"
	"omicos/store"
)

func command(name string) Config {
	return Config{Transport: Stdio, ServerName: name, TimeoutMs: 1000, Command: "no-such-server"}
}

func TestWhatAConfigMayHold(t *testing.T) {
	address := func(url string, headers ...string) func(*Config) {
		return func(c *Config) {
			c.Transport, c.Command, c.URL, c.Headers = HTTP, "", url, References{}
			for _, name := range headers {
				c.Headers[name] = Reference{"A", "Bearer "}
			}
		}
	}
	variable := func(name string, reference Reference) func(*Config) {
		return func(c *Config) { c.Env = References{name: reference} }
	}
	for _, change := range []func(*Config){address("https://a.example/mcp", "X-Key"), address("http://localhost:1"), address("http://[::1]:1/"), variable("A", Reference{"B", ""})} {
		c := command("a-b_c")
		if change(&c); c.check() != nil {
			t.Errorf("%+v: %v", c, c.check())
		}
	}
	for _, change := range []func(*Config){
		func(c *Config) { c.ServerName = "a__b" }, func(c *Config) { c.ServerName = "a_" }, func(c *Config) { c.ServerName = "基因" },
		func(c *Config) { c.ServerName = strings.Repeat("a", 33) }, func(c *Config) { c.TimeoutMs = 999 }, func(c *Config) { c.TimeoutMs = 300_001 },
		func(c *Config) { c.Args = make([]string, 101) }, func(c *Config) { c.Args = []string{strings.Repeat("a", 33<<10)} },
		func(c *Config) { c.Transport = "sse" }, func(c *Config) { c.Command = "" }, func(c *Config) { c.URL = "https://a.example" },
		address("http://a.example"), address("http://localhost.example"), address("https://u:p@a.example"), address("https://a.example?k=1"),
		address("https://a.example#"), address("https://a.example", "Cookie"), address("https://a.example", "A", "a"), address("https://a.example", "A\r\nB"),
		variable("ld_preload", Reference{"A", ""}), variable("DYLD_X", Reference{"A", ""}), variable("A", Reference{"sk-123", ""}), variable("A", Reference{"B", "sk "}),
	} {
		c := command("a")
		if change(&c); op.CodeOf(c.check()) != op.Invalid {
			t.Errorf("%.200s was let through", fmt.Sprint(c))
		}
	}
}

func TestReferencesReadAsTheyAreSpelled(t *testing.T) {
	name, prefix := rapid.StringMatching(`[A-Z][A-Z_]{0,9}`), rapid.SampledFrom([]string{"", "Bearer ", "Basic ", "Token "})
	rapid.Check(t, func(t *rapid.T) {
		references := References(rapid.MapOfN(name, rapid.Custom(func(t *rapid.T) Reference { return Reference{name.Draw(t, "name"), prefix.Draw(t, "prefix")} }), 1, 30).Draw(t, "all"))
		if read, err := ParseReferences(references.Spelled()); err != nil || !reflect.DeepEqual(read, references) {
			t.Fatal(read, err)
		}
	})
}

func TestAnExportWithAValueIsRefusedWithoutQuotingIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	for _, value := range []string{`"hunter2"`, `hunter2`, `{"environment": "A", "value": "hunter2"}`} {
		_ = os.WriteFile(path, []byte(`{"schema": "omicos.mcp/1", "connection": {"config": {"env": {"A": `+value+`}}}}`), 0o600)
		if _, err := ReadExport(path); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestAReplayedEnableGrantsNothingAndLimitsHold(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	ledger, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = ledger.Close() }()
	s := New(feature.Host{Project: project.Project{Root: t.TempDir()}, Ledger: ledger})
	defer s.Close()
	call := op.Call{Context: t.Context(), Caller: &op.Caller{Role: op.Owner}}
	control := func(c Connection, action Action) ControlInput {
		return ControlInput{Target{c.ID, c.Revision, uuid.NewString()}, action, "why"}
	}
	var saved []Connection
	for i := range mostSaved + 1 {
		c, err := s.save(call, SaveInput{Target: Target{OperationID: uuid.NewString()}, Config: command(fmt.Sprint("s", i))})
		if saved = append(saved, c); (err != nil) != (i == mostSaved) {
			t.Fatalf("saving number %d: %v", i+1, err)
		}
	}
	enable := control(saved[0], Enable)
	enabled, _ := s.control(call, enable)
	if !s.grants.allow(&enabled) {
		t.Fatal("enabling granted nothing")
	}
	_, _ = s.control(call, control(enabled, Disable))
	if now, err := s.control(call, enable); err != nil || now.Enabled || s.grants.allow(&enabled) {
		t.Errorf("the replay gave %+v, %v", now, err)
	}
	for i, c := range saved[1 : mostEnabled+2] {
		if _, err := s.control(call, control(c, Enable)); (err != nil) != (i == mostEnabled) {
			t.Errorf("enabling number %d: %v", i+1, err)
		}
	}
}

func FuzzReferences(f *testing.F) {
	f.Add("Authorization: Bearer ${TOKEN}", "A=$B")
	f.Fuzz(func(t *testing.T, first, second string) {
		read, err := ParseReferences([]string{first, second})
		if err != nil {
			return
		}
		if again, err := ParseReferences(read.Spelled()); err != nil || !maps.Equal(again, read) {
			t.Fatal(read, again, err)
		}
	})
}
