package wisp

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"omicos/internal/atomicfile"
	"omicos/internal/filecopy"
	"omicos/internal/op"
)

const (
	databaseName = "wisp.sqlite"
	copyTries    = 8
)

// database is a private copy. After its first failure, queries do nothing.
type database struct {
	ctx context.Context
	sql *sql.DB
	err error
}

// read lends a copy of the database. Opening the original could checkpoint it, or lock Wisp out.
func (r Reader) read(ctx context.Context, use func(*database) error) error {
	original := filepath.Join(r.folder, databaseName)
	if _, err := os.Stat(original); errors.Is(err, fs.ErrNotExist) {
		return op.Errorf(op.NotFound, "there is no Wisp database at %s; name its folder with app_data_dir under [wisp] in your settings, or with WISP_APP_DATA_DIR", original)
	}
	folder, err := os.MkdirTemp("", "omicos-wisp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	copied := filepath.Join(folder, databaseName)
	if err := copySteadily(original, copied); err != nil {
		return err
	}
	db := &database{ctx: ctx}
	if db.sql, err = sql.Open("sqlite", copied+"?_pragma=synchronous(off)"); err != nil {
		return err
	}
	defer func() { _ = db.sql.Close() }()
	db.complete()
	if err = use(db); db.err != nil {
		return fmt.Errorf("%s cannot be read as Wisp's database: %w", original, db.err)
	}
	return err
}

// copySteadily copies the database and its log or journal as they were at one moment.
// SQLite rebuilds the -shm file from the log, and Wisp changes that one even by reading.
func copySteadily(from, to string) error {
	suffixes := []string{"", "-wal", "-journal"}
	stamps := func() (all []atomicfile.Stamp) {
		for _, suffix := range suffixes {
			all = append(all, atomicfile.StampOf(from+suffix))
		}
		return all
	}
	for try := range copyTries {
		before := stamps()
		for _, suffix := range suffixes {
			_ = os.Remove(to + suffix)
			if err := filecopy.Copy(from+suffix, to+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if slices.Equal(before, stamps()) {
			return nil
		}
		time.Sleep(20 * time.Millisecond << try / 2)
	}
	return op.Errorf(op.Busy, "Wisp kept writing to %s while it was being copied; try again in a moment", from)
}

// complete gives the copy the columns that older schemas lack, so that one set of queries reads them all.
func (db *database) complete() {
	for _, place := range []string{
		"projects.ephemeral", "frames.title", "frames.exploration_id", "runs.exploration_id", "artifacts.exploration_id", "research_nodes.exploration_id",
	} {
		table, column, _ := strings.Cut(place, ".")
		if len(values[string](db, "SELECT name FROM pragma_table_info(?) WHERE name = ?", table, column)) == 0 && db.err == nil {
			_, db.err = db.sql.ExecContext(db.ctx, "ALTER TABLE "+table+" ADD COLUMN "+column)
		}
	}
}

// rows runs a query, and scans each row into the fields of a new T.
func rows[T any](db *database, fields func(*T) []any, query string, arguments ...any) (all []T) {
	if db.err != nil {
		return nil
	}
	found, err := db.sql.QueryContext(db.ctx, query, arguments...)
	if db.err = err; err != nil {
		return nil
	}
	for db.err == nil && found.Next() {
		var row T
		db.err = found.Scan(fields(&row)...)
		all = append(all, row)
	}
	db.err = cmp.Or(db.err, found.Err(), found.Close())
	return all
}

// values is rows for a query of one column.
func values[T any](db *database, query string, arguments ...any) []T {
	return rows(db, func(value *T) []any { return []any{value} }, query, arguments...)
}

// iso is the SQL for a column of Unix seconds, followed by the same as text.
func iso(column string) string {
	return column + ", strftime('%Y-%m-%dT%H:%M:%SZ', " + column + ", 'unixepoch')"
}
