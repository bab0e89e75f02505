package atlas

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"omicos/internal/op"
	"omicos/store"
)

const (
	format   = 1
	formatID = "atlas"
)

type (
	formatRecord struct {
		store.Header
		Format int `json:"format"`
	}
	// entry is a record that holds a value.
	entry[T any] struct {
		store.Header
		Value T `json:"value"`
	}
	// head is a task's present state. The content of its revisions is in their deliveries.
	head struct {
		Summary
		// Published has the delivery of revision N at N-1.
		Published  []string `json:"published"`
		Runs       []string `json:"runs"`
		Deliveries []string `json:"deliveries"`
		// Keys gives deliveries by idempotency key.
		Keys map[string]string `json:"keys"`
	}
	receipt struct {
		Delivery
		// Content is the blob of the Package, and Fingerprint the same for packages of equal content.
		Content     string `json:"content"`
		Fingerprint string `json:"fingerprint"`
	}
)

var (
	formats    = store.Table[*formatRecord]{Kind: "atlas"}
	projects   = store.Table[*entry[Project]]{Kind: "atlas project"}
	tasks      = store.Table[*entry[head]]{Kind: "atlas task"}
	runs       = store.Table[*entry[Run]]{Kind: "atlas run"}
	deliveries = store.Table[*entry[receipt]]{Kind: "atlas delivery"}
)

func get[T any](tx store.Tx, table store.Table[*entry[T]], id string) (*entry[T], error) {
	if kind := strings.TrimPrefix(table.Kind, "atlas "); !table.Has(tx, id) {
		return nil, fault(strings.ToUpper(kind)+"_NOT_FOUND", "the atlas has no %s %q", kind, id)
	}
	return table.Get(tx, id)
}

// expand completes the ID of a run or a delivery. A task's is chosen, and so is always whole.
func expand[T any](tx store.Tx, table store.Table[*entry[T]], id string) string {
	if id == "" || table.Kind == tasks.Kind {
		return id
	}
	return table.Expand(tx, id)
}

func add[T any](tx store.Tx, table store.Table[*entry[T]], id string, value T) error {
	if kind := strings.TrimPrefix(table.Kind, "atlas "); table.Has(tx, id) {
		return fault(strings.ToUpper(kind)+"_EXISTS", "the atlas already has a %s %q", kind, id)
	}
	return table.Put(tx, &entry[T]{store.Header{ID: id}, value})
}

func checkFormat(tx store.Tx) error {
	if !formats.Has(tx, formatID) {
		return fault(notInitialized, "this project has no task atlas yet; omicos atlas init makes it")
	}
	stored, err := formats.Get(tx, formatID)
	if err != nil {
		return err
	}
	return need(stored.Format == format, "LEDGER_SCHEMA_UNSUPPORTED", "the atlas is in format %d, and this omicos knows %d", stored.Format, format)
}

// within runs work in a transaction, which is Store.View or Store.Update, of an atlas that exists.
func within[T any](transaction func(func(store.Tx) error) error, work func(store.Tx) (T, error)) (result T, err error) {
	err = transaction(func(tx store.Tx) (err error) {
		if err = checkFormat(tx); err == nil {
			result, err = work(tx)
		}
		return err
	})
	return result, err
}

func (s *Service) ready() error { return s.host.Ledger.View(checkFormat) }

func (s *Service) inbox(call op.Call) string {
	return call.Settings.Research.Atlas.InboxFolder(s.host.Project.Root)
}

func sourceIDs(call op.Call) []string {
	return slices.Sorted(maps.Keys(call.Settings.Research.Atlas.Sources))
}

func (s *Service) initialize(call op.Call, _ op.None) (Description, error) {
	err := os.MkdirAll(s.inbox(call), 0o777)
	if err == nil {
		err = s.host.Ledger.Update(func(tx store.Tx) error {
			if formats.Has(tx, formatID) {
				return checkFormat(tx)
			}
			return formats.Put(tx, &formatRecord{store.Header{ID: formatID}, format})
		})
	}
	if err != nil {
		return Description{}, err
	}
	return s.describe(call, op.None{})
}

func (s *Service) createProject(_ op.Call, in NewProject) (Project, error) {
	project := Project{cmp.Or(in.ProjectID, newID("project")), in.Title, time.Now().UTC(), SchemaVersion}
	return within(s.host.Ledger.Update, func(tx store.Tx) (Project, error) {
		if err := cmp.Or(checkID("project_id", project.ProjectID), checkText("PROJECT_TITLE", "title", in.Title, 200)); err != nil {
			return project, err
		}
		return project, add(tx, projects, project.ProjectID, project)
	})
}

func (s *Service) createTask(call op.Call, in NewTask) (Task, error) {
	task := head{Summary: Summary{
		Brief:         Brief{in.ProjectID, cmp.Or(in.TaskID, newID("task")), in.Title, in.Objective, in.Constraints, in.SourceIDs},
		SchemaVersion: SchemaVersion, CreatedAt: time.Now().UTC(), TaskStatus: "active",
	}}
	return within(s.host.Ledger.Update, func(tx store.Tx) (Task, error) {
		_, err := get(tx, projects, in.ProjectID)
		err = cmp.Or(checkID("task_id", task.TaskID), checkText("TASK_TEXT", "title", in.Title, 200), checkText("TASK_TEXT", "objective", in.Objective, 10_000),
			need(len(strings.Join(in.Constraints, " ")) <= 200_000, "CONSTRAINTS_INVALID", "the constraints take at most 200 kB"), err)
		for _, id := range in.SourceIDs {
			err = cmp.Or(err, need(slices.Contains(sourceIDs(call), id), notAuthorized, "%q is not under [research.atlas.sources] in the owner's settings", id))
		}
		if err == nil {
			err = add(tx, tasks, task.TaskID, task)
		}
		return Task{Summary: task.Summary, IndexStatus: notRequested}, err
	})
}

func executorKinds() []string { return []string{"agent", "ai"} }

func (s *Service) beginRun(call op.Call, in NewRun) (Run, error) {
	return within(s.host.Ledger.Update, func(tx store.Tx) (run Run, err error) {
		task, err := get(tx, tasks, in.TaskID)
		if err != nil {
			return run, err
		}
		const code = "EXECUTOR_INVALID"
		if err := cmp.Or(oneOf(code, "kind", in.Executor.Kind, executorKinds()...), checkText(code, "name", in.Executor.Name, 120),
			oneOf(code, "access", in.Executor.Access, "local_tools", "manual_exchange", "controller"), task.Value.isAt(in.BaseRevision)); err != nil {
			return run, err
		}
		run = Run{
			RunID: newID("run"), ProjectID: task.Value.ProjectID, TaskID: in.TaskID, BaseRevision: in.BaseRevision,
			Executor: in.Executor, Status: running, By: call.Actor(), StartedAt: time.Now().UTC(),
		}
		task.Value.Runs = append(task.Value.Runs, run.RunID)
		return run, cmp.Or(add(tx, runs, run.RunID, run), tasks.Put(tx, task))
	})
}

func (h head) isAt(revision int) error {
	return need(h.Revision == revision, "REVISION_CONFLICT", "%s is at revision %d, not %d; resume it, and begin a new run from there", h.TaskID, h.Revision, revision)
}

func (s *Service) findProjects(op.Call, op.None) (Projects, error) {
	return within(s.host.Ledger.View, func(tx store.Tx) (found Projects, err error) {
		page, err := projects.Page(tx, store.Query[*entry[Project]]{Limit: 100})
		for _, project := range page.Items {
			found.Projects = append(found.Projects, project.Value)
		}
		found.Truncated = page.Next != ""
		return found, err
	})
}

func (s *Service) findTasks(_ op.Call, in TaskQuery) (Tasks, error) {
	return within(s.host.Ledger.View, func(tx store.Tx) (found Tasks, err error) {
		limit, err := in.bounds(100_000)
		if err = cmp.Or(err, need(utf8.RuneCountInString(in.Query) <= 200, "QUERY_INVALID", "query takes at most 200 characters")); err != nil {
			return found, err
		}
		skipped, query := 0, strings.ToLower(in.Query)
		page, err := tasks.Page(tx, store.Query[*entry[head]]{Limit: limit + 1, Keep: func(task *entry[head]) bool {
			if in.ProjectID != "" && task.Value.ProjectID != in.ProjectID || !strings.Contains(strings.ToLower(task.Value.Title), query) {
				return false
			}
			skipped++
			return skipped > in.Offset
		}})
		for _, task := range page.Items {
			found.Tasks = append(found.Tasks, task.Value.Summary)
		}
		found.Tasks, found.More = cut(found.Tasks, in.Offset, limit)
		return found, err
	})
}
