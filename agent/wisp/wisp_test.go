package wisp

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/testenv"
	"omicos/store"
)

const schema = `
PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF;
CREATE TABLE projects (id, name, description, workspace_dir, created_at, updated_at);
CREATE TABLE frames (id, project_id, parent_frame_id, status, updated_at);
CREATE TABLE runs (id, project_id, title, kind, status, exit_code, created_at, ended_at);
CREATE TABLE artifacts (id, project_id, filename, content_type, created_at);
CREATE TABLE research_nodes (id, project_id, kind, title, updated_at);
CREATE TABLE messages (frame_id, role, content, ts, seq);
INSERT INTO projects VALUES ('p-liver', 'Liver atlas', NULL, ?1, 100, 300), ('p-lung', 'Lung atlas', 'COPD 肺', 'Q:\lung', 100, 400),
	('p-short', 'Lung', '', '', 1, 2), ('scratch:1', 'Scratch', '', '', 1, 900);
INSERT INTO frames VALUES ('talked', 'p-liver', 'talked', 'open', 20), ('silent', 'p-liver', 'silent', 'open', 30), ('child', 'p-liver', 'talked', 'done', 40);
INSERT INTO messages VALUES ('talked', 'user', 'first', 5, 1), ('talked', 'assistant', 'SECRET', 9, 3),
	('talked', 'user', '[{"type":"text","text":"one"},{"type":"image"},{"type":"text","text":"two"}]', 5, 2);
INSERT INTO runs VALUES ('r1', 'p-liver', 'align', 'shell', 'failed', 2, 10, 86400), ('r2', 'p-liver', 'count', 'shell', 'running', NULL, 90000, NULL);
INSERT INTO artifacts VALUES ('a1', 'p-liver', 'umap.png', 'image/png', 7);
INSERT INTO research_nodes VALUES ('n1', 'p-liver', 'question', 'Zonation?', 1), ('n2', 'p-liver', 'question', 'Fibrosis?', 2);`

const titles = `
ALTER TABLE frames ADD title; UPDATE frames SET title = '  ' WHERE id = 'silent';
INSERT INTO frames VALUES ('named', 'p-liver', 'named', 'open', 50, 'Plan');`

const explorations = `
ALTER TABLE projects ADD ephemeral; INSERT INTO projects VALUES ('p-tmp', 'Passing', '', '', 1, 999, 1);
ALTER TABLE frames ADD exploration_id; INSERT INTO frames VALUES ('aside', 'p-liver', 'aside', 'open', 60, 'Aside', 'x');
ALTER TABLE runs ADD exploration_id; INSERT INTO runs VALUES ('r3', 'p-liver', 'aside', 'shell', 'done', 0, 1, 2, 'x');
ALTER TABLE artifacts ADD exploration_id; INSERT INTO artifacts VALUES ('a2', 'p-liver', 'aside.png', '', 8, 'x');
ALTER TABLE research_nodes ADD exploration_id; INSERT INTO research_nodes VALUES ('n3', 'p-liver', 'aside', '', 3, 'x');`

// running is a Wisp that is still open, with all of its data in the write-ahead log.
func running(t *testing.T, changes string) (Reader, *sql.DB) {
	folder, workspace := t.TempDir(), t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(folder, databaseName))
	if err == nil {
		db.SetMaxOpenConns(1)
		_, err = db.Exec(strings.Replace(schema, "?1", "'"+workspace+"'", 1) + changes)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	_ = os.MkdirAll(workspace+"/.wisp/memory", 0o755)
	for name, text := range map[string]string{"WISP.md": "肝脏图谱", "memory/b.md": "", "memory/a.md": ""} {
		_ = os.WriteFile(workspace+"/.wisp/"+name, []byte(text), 0o644)
	}
	return For(&op.Caller{Env: []string{"WISP_APP_DATA_DIR=" + folder}, Settings: config.Personal{Wisp: config.Wisp{WispMdMaxBytes: 7}}}), db
}

func fingerprint(folder string) (all []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		info, _ := entry.Info()
		all = append(all, fmt.Sprint(entry.Name(), store.Hash(data), info.ModTime()))
	}
	return all
}

func TestEverySchemaIsReadAndLeftUntouched(t *testing.T) {
	for name, c := range map[string]struct{ changes, want string }{
		"very old": {"", `"sessions":1,"artifacts":1,"runs":2,"researchNodes":2,"explorationCount":0`},
		"older":    {titles, `"sessions":2,"artifacts":1,"runs":2,"researchNodes":2,"explorationCount":0`},
		"newer":    {titles + explorations, `"sessions":2,"artifacts":1,"runs":2,"researchNodes":2,"explorationCount":1`},
	} {
		t.Run(name, func(t *testing.T) {
			reader, _ := running(t, c.changes)
			before, temporary := fingerprint(reader.folder), t.TempDir()
			t.Setenv("TMPDIR", temporary)
			listing, err := reader.List(t.Context(), "")
			if err != nil || candidates(listing.Projects) != "Lung atlas (p-lung), Liver atlas (p-liver), Lung (p-short)" || listing.Projects[0].WorkspaceDirLocal != nil {
				t.Fatal(listing, err)
			}
			snapshot, err := reader.Snapshot(t.Context(), "liver")
			text := string(jsonx.Raw(snapshot))
			testenv.Contains(t, text, c.want, `"description":""`, `"lastUserExcerpt":"one\ntwo"`, `"wispMd":"肝脏","wispMdTruncated":true,"memoryFiles":["a.md","b.md"]`,
				`"recentRuns":[{"id":"r2","title":"count","kind":"shell","status":"running","exitCode":null,"endedAt":null,"endedAtIso":null},`,
				`"exitCode":2,"endedAt":86400,"endedAtIso":"1970-01-02T00:00:00Z"`, `[{"kind":"question","count":2,"titles":["Fibrosis?","Zonation?"]}]`)
			if err != nil || regexp.MustCompile(`(?i)secret|aside|silent|child`).MatchString(strings.ReplaceAll(text, snapshot.WorkspaceDir, "")) {
				t.Error(text, err)
			}
			if !slices.Equal(before, fingerprint(reader.folder)) || len(fingerprint(temporary)) > 0 {
				t.Error("the original changed, or the copy was left")
			}
		})
	}
}

func TestProjectsAreFoundAsPeopleNameThem(t *testing.T) {
	reader, _ := running(t, "")
	for wanted, want := range map[string]string{"p-lung": "p-lung", "Lung": "p-short", "LIVER": "p-liver", "p-li": "p-liver", "atlas": "fits several", "Scratch": "there are: Lung atlas"} {
		snapshot, err := reader.Snapshot(t.Context(), wanted)
		testenv.Contains(t, fmt.Sprint(snapshot.ID, err), want)
	}
	if listing, _ := reader.List(t.Context(), "copd"); len(listing.Projects) != 1 {
		t.Error(listing)
	}
}

func TestAWriterNeverMakesATornCopy(t *testing.T) {
	reader, db := running(t, "PRAGMA wal_autocheckpoint = 3;")
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 1500 {
			_, _ = db.Exec(fmt.Sprintf(`BEGIN; INSERT INTO runs (id, project_id) VALUES (%d, 'p-lung'); INSERT INTO artifacts (id, project_id) VALUES (%[1]d, 'p-lung'); COMMIT`, i))
		}
	}()
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		s, err := reader.Snapshot(t.Context(), "p-lung")
		if err != nil && op.CodeOf(err) != op.Busy || s.Runs != s.Artifacts || last && s.Runs != 1500 {
			t.Fatal(s.Project, err)
		}
	}
}

func TestWhatIsNotWispsDatabaseIsNamed(t *testing.T) {
	reader := Reader{folder: t.TempDir()}
	_, err := reader.List(t.Context(), "")
	testenv.Contains(t, fmt.Sprint(err), "there is no Wisp database at "+reader.folder)
	for _, content := range []string{"", strings.Repeat("<html>", 200)} {
		_ = os.WriteFile(filepath.Join(reader.folder, databaseName), []byte(content), 0o644)
		_, err = reader.Snapshot(t.Context(), "x")
		testenv.Contains(t, fmt.Sprint(err), "cannot be read as Wisp's database")
	}
}

func TestWindowsFoldersAndMessageForms(t *testing.T) {
	drives := t.TempDir()
	_ = os.MkdirAll(drives+"/d/foo/bar", 0o755)
	if local := localFolder(`D:\foo\bar`, drives); local == nil || *local != drives+"/d/foo/bar" || localFolder(`E:\foo`, drives) != nil || localFolder("", drives) != nil {
		t.Error(local)
	}
	for content, want := range map[string]string{`plain`: "plain", `"a\nb"`: "a\nb", `[1, 2]`: "[1, 2]", `null`: "null", `"half`: `"half`} {
		if got := messageText(content); got != want {
			t.Errorf("%s gave %q", content, got)
		}
	}
}
