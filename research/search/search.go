package search

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"omicos/feature"
	"omicos/internal/jsonx"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/internal/rpc"
	"omicos/record"
	"omicos/store"
)

// The kinds of hit beside the records' own.
const (
	Question   = "question"
	Hypothesis = "hypothesis"
	Experiment = "experiment"
	Figure     = "figure"
	Artifact   = "artifact"
	Notebook   = "notebook"
	Execution  = "execution"
)

// Kinds lists what is searched, in the order of the hits.
func Kinds() []string {
	return []string{"dossier", "memory", "plan", "method", Question, Hypothesis, Experiment, Figure, Artifact, Notebook, Execution}
}

// opScan searches a host's own ledger, which nobody else can open meanwhile.
var opScan = op.Def[scan, findings]{Name: "search.scan", Class: op.Read}

// Service searches from one project. Outside a host, Host has only its Project.
type Service struct {
	Host feature.Host
	// Attach connects to a project's host. It starts none, and returns nil if there is none.
	Attach func(project.Project, op.Caller) (*rpc.Client, error)
}

// Register adds the operations.
func (s Service) Register(r op.Registry) {
	opScan.Handle(r, func(_ op.Call, in scan) (findings, error) { return s.ownLedger(in) })
	OpSearch.Handle(r, s.Search)
}

// cursor says where each kind of each project goes on.
type cursor struct {
	Of   string                       `json:"of"`
	From map[string]map[string]string `json:"from"`
}

// Search is OpSearch.
func (s Service) Search(call op.Call, in Input) (result Result, _ error) {
	projects := s.projects(in.All)
	at, err := in.start(projects)
	if err != nil {
		return result, err
	}
	found, problems := make([]findings, len(projects)), make([][]string, len(projects))
	var group errgroup.Group
	group.SetLimit(8)
	for i, p := range projects {
		if from := at.From[projectID(p)]; len(from) > 0 {
			group.Go(func() error {
				found[i], problems[i] = s.project(call, p, scan{in.Query, in.Private, cmp.Or(in.Limit, 10), from})
				return nil
			})
		}
	}
	_ = group.Wait()
	at.From = map[string]map[string]string{}
	for i, p := range projects {
		id, more := projectID(p), map[string]string{}
		for _, kind := range Kinds() {
			result.Scanned += found[i][kind].Scanned
			for _, hit := range found[i][kind].Items {
				hit.ProjectID, hit.Workspace, hit.Kind = id, p.Root, kind
				result.Hits = append(result.Hits, hit)
			}
			if next := found[i][kind].Next; next != "" {
				more[kind], at.From[id] = next, more
			}
		}
		for _, problem := range problems[i] {
			result.Unavailable = append(result.Unavailable, p.Root+": "+problem)
		}
	}
	if len(at.From) > 0 {
		result.Next = base64.RawURLEncoding.EncodeToString(jsonx.Raw(at))
	}
	return result, call.Err()
}

func projectID(p project.Project) string { return store.Hash([]byte(p.Root))[:12] }

// projects has this one first, and the others by their folder, so that opening one changes no order.
func (s Service) projects(all bool) []project.Project {
	projects := []project.Project{s.Host.Project}
	if !all {
		return projects
	}
	for _, entry := range project.Registered() {
		if entry.Root != s.Host.Project.Root {
			projects = append(projects, project.Project{Root: entry.Root, StateDir: entry.StateDir})
		}
	}
	slices.SortFunc(projects[1:], func(a, b project.Project) int { return strings.Compare(a.Root, b.Root) })
	return projects
}

func (in Input) start(projects []project.Project) (at cursor, _ error) {
	if err := record.CheckText("a search", in.Query, 1, 200); err != nil {
		return at, err
	} else if in.Limit < 0 || in.Limit > store.PageSize {
		return at, op.Errorf(op.Invalid, "the limit is from 1 to %d", store.PageSize)
	}
	of := store.Hash(jsonx.Raw([]any{in.Query, in.Private, in.Kinds, projects}))[:12]
	if in.Cursor != "" {
		if data, err := base64.RawURLEncoding.DecodeString(in.Cursor); err != nil || jsonx.Unmarshal(data, &at) != nil || at.Of != of {
			return at, op.Errorf(op.Conflict, "the cursor is of another search, or the list of projects has changed; start again without it")
		}
		return at, nil
	}
	kinds, from := in.Kinds, map[string]string{}
	if len(kinds) == 0 {
		kinds = Kinds()
	}
	for _, kind := range kinds {
		if from[kind] = ""; !slices.Contains(Kinds(), kind) {
			return at, op.Errorf(op.Invalid, "%q is not a kind; there are %s", kind, strings.Join(Kinds(), ", "))
		}
	}
	at = cursor{of, map[string]map[string]string{}}
	for _, p := range projects {
		at.From[projectID(p)] = from
	}
	return at, nil
}

func (s Service) project(call op.Call, p project.Project, in scan) (found findings, problems []string) {
	if _, err := os.Stat(p.Root); err != nil {
		return nil, []string{"the folder has been moved or deleted, or cannot be read"}
	}
	found = findings{}
	inLedger, err := s.ledger(call, p, in)
	if maps.Copy(found, inLedger); err != nil {
		problems = append(problems, "its records and history: "+err.Error())
	}
	for _, kind := range []string{Question, Hypothesis, Experiment, Artifact, Notebook} {
		before, wanted := in.From[kind]
		if !wanted {
			continue
		}
		skipped, _ := strconv.Atoi(before)
		end := min(max(skipped, 0), math.MaxInt32) + in.Limit
		page, unread := in.files(call, p.Root, kind, end+1)
		count := len(page.Items)
		if page.Items = page.Items[min(end-in.Limit, count):min(end, count)]; count > end {
			page.Next = strconv.Itoa(end)
		}
		found[kind], problems = page, append(problems, unread...)
	}
	return found, slices.Compact(problems)
}

func (s Service) ledger(call op.Call, p project.Project, in scan) (found findings, err error) {
	if p == s.Host.Project && s.Host.Ledger != nil {
		return s.ownLedger(in)
	} else if _, err := os.Stat(p.Private(store.LedgerFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	client, err := s.Attach(p, *call.Caller)
	if err != nil {
		return nil, err
	} else if client != nil {
		defer client.Close()
		ctx, cancel := context.WithTimeout(call, 30*time.Second)
		defer cancel()
		return opScan.Call(ctx, client, in)
	}
	err = store.Peek(p.Private(), func(tx store.Tx) (err error) {
		found, err = in.ledger(tx)
		return err
	})
	return found, err
}

func (s Service) ownLedger(in scan) (found findings, err error) {
	s.Host.Executions.TakeInJournals()
	err = s.Host.Ledger.View(func(tx store.Tx) (err error) {
		found, err = in.ledger(tx)
		return err
	})
	return found, err
}
