package atlas

import (
	"cmp"
	"context"
	"database/sql"
	"net/url"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"omicos/internal/config"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/store"
)

func openSQLite(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options + "&_pragma=busy_timeout(5000)&_pragma=trusted_schema(off)"}).String())
}

// scan runs a query, and reads each row into the fields of a new T.
func scan[T any](ctx context.Context, db *sql.DB, fields func(*T) []any, query string, arguments ...any) (all []T, err error) {
	rows, err := db.QueryContext(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		var row T
		err = rows.Scan(fields(&row)...)
		all = append(all, row)
	}
	return all, cmp.Or(err, rows.Err(), rows.Close())
}

// source is an open table of evidence.
type source struct {
	db *sql.DB
	// selection is a query that lacks only its condition. id and text are quoted.
	selection, id, text string
}

// Backticks, since SQLite takes an unknown name in double quotes for a string.
func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func (s *Service) openSource(ctx context.Context, settings config.AtlasSource) (opened source, err error) {
	file := settings.File(s.host.Project.Root)
	if _, err := filehash.StampOf(file); err != nil {
		return opened, err
	}
	if opened.db, err = openSQLite(file, "mode=ro&_pragma=query_only(on)"); err != nil {
		return opened, err
	}
	origin := "''"
	if opened.db.QueryRowContext(ctx, "SELECT 1 FROM pragma_table_info(?) WHERE lower(name) = 'origin'", settings.Table).Scan(new(int)) == nil {
		origin = "CASE WHEN origin IN ('original', 'synthetic_original', 'generated') THEN origin ELSE '' END"
	}
	opened.id, opened.text = quote(settings.IDColumn), quote(settings.TextColumn)
	opened.selection = "SELECT coalesce(" + opened.id + ", ''), coalesce(" + opened.text + ", ''), " + origin + " FROM " + quote(settings.Table) + " WHERE "
	return opened, nil
}

func (s source) find(ctx context.Context, text, objectID string, limit, offset int) ([]Object, error) {
	// A column without a declared type holds 7 apart from '7'.
	condition, value := s.id+" IN (?1, CASE WHEN CAST(CAST(?1 AS INTEGER) AS TEXT) = ?1 THEN CAST(?1 AS INTEGER) END)", objectID
	if text != "" {
		condition, value = s.text+` LIKE ?1 ESCAPE '\'`, "%"+strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(text)+"%"
	}
	objects, err := scan(ctx, s.db, func(o *Object) []any { return []any{&o.ObjectID, &o.Text, &o.Origin} },
		s.selection+condition+" ORDER BY "+s.id+" LIMIT ?2 OFFSET ?3", value, limit, offset)
	for i := range objects {
		objects[i].SourceHash = store.Hash([]byte(objects[i].Text))
	}
	return objects, err
}

func (s *Service) searchEvidence(call op.Call, in EvidenceQuery) (found Found, err error) {
	task, err := valueOf(s, tasks, in.TaskID)
	if err != nil {
		return found, err
	}
	settings, configured := call.Settings.Research.Atlas.Sources[in.SourceID]
	limit, err := in.bounds(10_000)
	query := in.Text + in.ObjectID
	if err = cmp.Or(need(configured && slices.Contains(task.SourceIDs, in.SourceID), notAuthorized, "both the task and the owner's settings must list the source %q", in.SourceID),
		need((in.Text == "") != (in.ObjectID == ""), "ONE_QUERY_SELECTOR_REQUIRED", "give either text or object_id"),
		checkText("QUERY_TEXT_INVALID", "the query", query, 2000), err); err != nil {
		return found, err
	}
	found.Status, found.Coverage = unavailable, Search{SourceID: in.SourceID, Mode: "controlled", Query: query, Limitations: "The source's file cannot be opened."}
	if opened, err := s.openSource(call, settings); err == nil {
		defer func() { _ = opened.db.Close() }()
		found.Status, found.Coverage.Limitations = completed, "Exact text only: other wordings are not found."
		if found.Rows, err = opened.find(call, in.Text, in.ObjectID, limit+1, in.Offset); err != nil {
			found.Status, found.Rows, found.Coverage.Limitations = failed, nil, err.Error()
		} else if len(found.Rows) == 0 {
			found.Status = empty
		}
	}
	found.Rows, found.More = cut(found.Rows, in.Offset, limit)
	found.Coverage.Status, found.Coverage.Truncated = found.Status, found.Truncated
	return found, nil
}

// verify compares a package's evidence with what its sources say now.
func (s *Service) verify(call op.Call, task head, m Manifest) error {
	configured, cited := call.Settings.Research.Atlas.Sources, map[string][]Claim{}
	for _, search := range m.Coverage {
		cited[search.SourceID] = nil
	}
	for _, claim := range m.Evidence {
		cited[claim.SourceID] = append(cited[claim.SourceID], claim)
	}
	for id, claims := range cited {
		settings, known := configured[id]
		if err := cmp.Or(need(known, "SOURCE_REVOKED", "the source %q is not in the owner's settings", id),
			need(slices.Contains(task.SourceIDs, id), notAuthorized, "the task does not list the source %q", id)); err != nil {
			return err
		} else if len(claims) == 0 {
			continue
		}
		if err := s.verifyIn(call, settings, claims); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) verifyIn(ctx context.Context, settings config.AtlasSource, claims []Claim) error {
	opened, err := s.openSource(ctx, settings)
	if err != nil {
		return fault("EVIDENCE_UNAVAILABLE", "%v", err)
	}
	defer func() { _ = opened.db.Close() }()
	for _, claim := range claims {
		objects, err := opened.find(ctx, "", claim.ObjectID, 2, 0)
		if err != nil || len(objects) != 1 {
			return fault("EVIDENCE_UNAVAILABLE", "%s does not give exactly one object %q", claim.SourceID, claim.ObjectID)
		}
		if err := cmp.Or(need(objects[0].SourceHash == claim.SourceHash, "EVIDENCE_CHANGED", "%s in %s has other text now; read it again", claim.ObjectID, claim.SourceID),
			need(cmp.Or(objects[0].Origin, claim.Origin) == claim.Origin, "EVIDENCE_ORIGIN_MISMATCH", "%s says that %s is %s", claim.SourceID, claim.ObjectID, objects[0].Origin)); err != nil {
			return err
		}
	}
	return nil
}
