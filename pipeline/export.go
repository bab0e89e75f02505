package pipeline

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/google/uuid"

	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/store"
)

// ExportScope is what an export says of itself.
const ExportScope = "The definition, the run and its journal, with code, parameters and paths unredacted. " +
	"Datasets, images and full receipts are left out: this is not a replayable bundle."

const (
	exportSchema = "omicos.pipeline-run/1"
	maxExports   = 2
	exportLife   = 10 * time.Minute
	exportChunk  = 1 << 20
)

// Exported describes a written export.
type Exported struct {
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

type (
	exportInput struct {
		RunID    string `json:"runId"`
		Revision int    `json:"revision"`
	}
	openedExport struct {
		ID string `json:"id"`
		Exported
	}
)

var (
	opOpenExport  = op.Def[exportInput, openedExport]{Name: "pipeline.export.open", Class: op.Read}
	opReadExport  = op.Def[ID, []byte]{Name: "pipeline.export.read", Class: op.Read}
	opCloseExport = op.Def[ID, op.None]{Name: "pipeline.export.close", Class: op.Read}
)

// Export writes a run at exactly that revision. A stale one fails before any byte is written.
func Export(ctx context.Context, client op.Client, runID string, revision int, w io.Writer) (Exported, error) {
	opened, err := opOpenExport.Call(ctx, client, exportInput{runID, revision})
	if err != nil {
		return Exported{}, err
	}
	defer func() { _, _ = opCloseExport.Call(context.WithoutCancel(ctx), client, ID{opened.ID}) }()
	for left := opened.Bytes; left > 0 && err == nil; {
		var chunk []byte
		if chunk, err = opReadExport.Call(ctx, client, ID{opened.ID}); err == nil {
			_, err = w.Write(chunk)
		}
		left -= int64(len(chunk))
	}
	return opened.Exported, err
}

// openExport takes a snapshot into a file with no name, so that a slow reader holds no transaction open.
func (s *Service) openExport(call op.Call, in exportInput) (opened openedExport, err error) {
	file, err := os.CreateTemp(s.host.Ledger.Path(), "export-")
	if err != nil {
		return opened, err
	}
	_ = os.Remove(file.Name())
	opened.ID = uuid.NewString()
	s.mu.Lock()
	s.exports[opened.ID] = file
	full := len(s.exports) > maxExports
	s.mu.Unlock()
	release := func() { _, _ = s.closeExport(call, ID{opened.ID}) }
	time.AfterFunc(exportLife, release)
	context.AfterFunc(call.Connection, release)

	hash := sha256.New()
	if full {
		err = op.Errorf(op.Busy, "%d exports are open, which is the most; try again when one has ended", maxExports)
	} else if err = s.host.Ledger.View(func(tx store.Tx) error { return writeExport(tx, in, io.MultiWriter(file, hash)) }); err == nil {
		opened.Bytes, _ = file.Seek(0, io.SeekCurrent)
		_, err = file.Seek(0, io.SeekStart)
	}
	if opened.SHA256 = hex.EncodeToString(hash.Sum(nil)); err != nil {
		release()
	}
	return opened, err
}

func (s *Service) readExport(_ op.Call, in ID) ([]byte, error) {
	s.mu.Lock()
	open := s.exports[in.ID]
	s.mu.Unlock()
	if open == nil {
		return nil, op.Errorf(op.NotFound, "the export was not read within 10 minutes; export again")
	}
	chunk := make([]byte, exportChunk)
	size, err := open.Read(chunk)
	return chunk[:size], err
}

func (s *Service) closeExport(_ op.Call, in ID) (op.None, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.exports[in.ID]; open != nil {
		_ = open.Close()
	}
	delete(s.exports, in.ID)
	return op.None{}, nil
}

func writeExport(tx store.Tx, in exportInput, to io.Writer) error {
	run, err := getRun(tx, in.RunID)
	if err != nil {
		return err
	} else if run.Revision != in.Revision {
		return store.StaleRevision("run", in.Revision, run.Revision)
	}
	d, err := getDefinition(tx, run.DefinitionID)
	if err != nil {
		return err
	}
	// The histories go in an entry at a time. w keeps its first error for Flush.
	w, fields := bufio.NewWriter(to), jsonx.Raw(run.Run)
	_, _ = fmt.Fprintf(w, `{"schema":%q,"scope":%q,"runId":%q,"revision":%d,"exportedAt":%s,`+"\n"+`"definition":%s,`+"\n"+`"run":%s`,
		exportSchema, ExportScope, run.ID, run.Revision, jsonx.Raw(time.Now().UTC()), jsonx.Raw(d), fields[:len(fields)-1])
	history := func(opening string, count int, get func(id string) (any, error)) (err error) {
		_, _ = w.WriteString(opening)
		for position, comma := 1, "\n"; position <= count && err == nil; position, comma = position+1, ",\n" {
			var entry any
			if entry, err = get(entryHeader(run.ID, position).ID); err == nil {
				_, _ = fmt.Fprintf(w, "%s%s", comma, jsonx.Raw(entry))
			}
		}
		return err
	}
	return errors.Join(
		history(`,"attempts":[`, run.Counts.Attempts, func(id string) (any, error) { return attempts.Get(tx, id) }),
		history(`],"checkpoints":[`, run.Counts.Checkpoints, func(id string) (any, error) { return checkpoints.Get(tx, id) }),
		history(`],"recoveries":[`, run.Counts.Recoveries, func(id string) (any, error) { return recoveries.Get(tx, id) }),
		history(`]},"events":[`, run.Counts.Events, func(id string) (any, error) {
			saved, err := events.Get(tx, id)
			if err != nil {
				return nil, err
			}
			return saved.Event, nil
		}),
		history("]}\n", 0, nil), w.Flush(),
	)
}
