// Command ledger fills a project's ledger for the benchmarks: ledger PROJECT RECEIPTS RECORDS [APPROVALS].
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"omicos/approval"
	"omicos/execution"
	"omicos/internal/op"
	"omicos/internal/project"
	"omicos/kernel"
	"omicos/research/dossier"
	"omicos/research/evidence"
	"omicos/research/memory"
	"omicos/research/plan"
	"omicos/research/review"
	"omicos/store"
)

const prose = "Clusters were compared between donors after normalising by library size, and the markers agree with the reference. "

func main() {
	p, err := project.At(os.Args[1])
	check(cmp.Or(err, p.MakePrivate()))
	ledger, err := store.Open(p.Private())
	check(err)
	for i, add := range []func(store.Tx, int) error{addReceipt, addRecord, addApproval}[:len(os.Args)-2] {
		count, err := strconv.Atoi(os.Args[2+i])
		check(err)
		const batch = 5000
		for start := 0; start < count; start += batch {
			check(ledger.Update(func(tx store.Tx) (err error) {
				for n := start; n < min(start+batch, count) && err == nil; n++ {
					err = add(tx, n)
				}
				return err
			}))
		}
	}
	check(ledger.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func addReceipt(tx store.Tx, n int) error {
	r := &execution.Receipt{
		OperationID: uuid.NewString(), SessionID: "shared", Language: kernel.Python, State: execution.Succeeded, Kernel: "qc.ipynb", KernelGeneration: uuid.NewString(),
		CreatedAt: time.Now(), StartedAt: time.Now(), EndedAt: time.Now(),
		Code:        fmt.Sprintf("sc.pp.neighbors(adata, n_neighbors=15)\nsc.tl.leiden(adata, key_added='run_%d_')\nadata.obs.describe()  # 第%d次聚类", n, n),
		Environment: &kernel.Environment{Language: kernel.Python, Version: "3.12.4", Executable: "/opt/conda/envs/sc/bin/python", Fingerprint: store.Hash(nil)},
	}
	r.ID, r.Output = uuid.NewString(), strings.Repeat("n_genes  2638  846.9  282.1  212  690\n", 8)
	return store.Table[*execution.Receipt]{Kind: "execution"}.Put(tx, r)
}

func addApproval(tx store.Tx, n int) error {
	code := fmt.Sprintf("sc.tl.leiden(adata, key_added='asked_%d_')", n)
	return store.Table[*approval.Request]{Kind: "approval"}.Put(tx, &approval.Request{
		Header: store.Header{ID: fmt.Sprintf("%08x", n)}, From: op.Actor{Kind: string(op.Agent), Session: "bench"}, Tool: execution.ToolRunPython.Name,
		Preview: op.Preview{Title: "Run Python", Parts: []op.Part{{Label: "Code", Text: code + "\n" + fmt.Sprintf("print('answer %d.')", n)}}}, Headline: code,
		State: approval.Approved, AskedAt: time.Now(), DecidedAt: time.Now(),
	})
}

// addRecord adds confirmed memory, and agents' draft plans and dossiers.
func addRecord(tx store.Tx, n int) error {
	title, text := fmt.Sprintf("Record %d of the study", n), strings.Repeat(prose, 3)
	switch n % 3 {
	case 0:
		step := plan.Step{ID: "qc", Title: "Filter", Risk: prose, Acceptance: prose}
		return add(tx, plan.Kind, plan.Kind.Proposed, &plan.Plan{Definition: plan.Definition{Title: title, Objective: text, Steps: []plan.Step{step}}})
	case 1:
		pin := evidence.Pin{Source: evidence.Source{Kind: evidence.Execution, ID: uuid.NewString()}, Data: []byte("{}")}
		return add(tx, dossier.Kind, dossier.Kind.Proposed, &dossier.Entry{Content: dossier.Content{Title: title, Finding: text}, Sources: []evidence.Pin{pin}})
	}
	content := memory.Content{Title: title, Text: text, Kind: memory.Fact, Scope: memory.Project, Sources: []memory.Source{{Kind: "user", Ref: "ada"}}}
	return add(tx, memory.Kind, memory.Confirmed, &memory.Entry{Content: content, ApprovedAt: time.Now()})
}

func add[R review.Entry](tx store.Tx, kind review.Kind[R], state string, r R) error {
	r.Head().ID, r.Head().State, r.Head().Author = uuid.NewString(), state, op.Actor{Kind: string(op.Agent), Session: "bench"}
	return cmp.Or(kind.Store(tx, r), kind.Track(tx, r))
}
