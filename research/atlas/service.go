package atlas

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omicos/feature"
	"omicos/internal/op"
)

const timeout = 60 * time.Second

// Service is the package's part of a host.
type Service struct {
	host feature.Host
	// operations are by the tools' names for them.
	operations map[string]operation
	indexing   sync.Mutex
}

// operation is one as the tools reach it.
type operation struct {
	writes bool
	input  reflect.Type
	decode func(jsontext.Value) (any, error)
	run    func(op.Call, any) (any, error)
}

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host, operations: map[string]operation{}} }

// Register adds the operations, and the two tools that lead to them.
func (s *Service) Register(r op.Registry) {
	OpInitialize.Handle(r, s.initialize)
	offer(s, r, OpDescribe, s.describe)
	offer(s, r, OpProjects, s.findProjects)
	offer(s, r, OpTasks, s.findTasks)
	offer(s, r, OpResume, s.resume)
	offer(s, r, OpArtifact, s.readArtifact)
	offer(s, r, OpRun, s.run)
	offer(s, r, OpDelivery, s.deliveryStatus)
	offer(s, r, OpPackage, s.readDelivery)
	offer(s, r, OpEvidence, s.searchEvidence)
	offer(s, r, OpObject, s.searchEvidence)
	offer(s, r, OpProposals, s.proposals)
	offer(s, r, OpSearch, s.searchIndex)
	offer(s, r, OpCreateProject, s.createProject)
	offer(s, r, OpCreateTask, s.createTask)
	offer(s, r, OpBeginRun, s.beginRun)
	offer(s, r, OpSubmit, s.submit)
	offer(s, r, OpRetry, s.publish)
	offer(s, r, OpPrepare, s.prepare)
	offer(s, r, OpIndex, s.index)
	offer(s, r, OpReconcile, s.reconcile)
	ToolRead.Handle(r, func(call op.Call, in Request) (jsontext.Value, error) {
		return s.answer(call, WriteRequest{Request: in}, false)
	})
	ToolWrite.Handle(r, func(call op.Call, in WriteRequest) (jsontext.Value, error) { return s.answer(call, in, true) })
	ToolWrite.Explain(r, s.explain)
}

func offer[In, Out any](s *Service, r op.Registry, def op.Def[In, Out], handler func(op.Call, In) (Out, error)) {
	bounded := func(call op.Call, in In) (out Out, err error) {
		ctx, cancel := context.WithTimeout(call.Context, timeout)
		defer cancel()
		call.Context = ctx
		if out, err = handler(call, in); err != nil && ctx.Err() != nil {
			err = fault("TIMEOUT", "it was canceled, or took over a minute; read the task to see whether it took effect")
		}
		return out, err
	}
	def.Handle(r, bounded)
	s.operations[strings.TrimPrefix(def.Name, prefix)] = operation{
		writes: def.Class != op.Read, input: reflect.TypeFor[In](),
		decode: func(data jsontext.Value) (any, error) {
			var in In
			return &in, json.Unmarshal(data, &in, json.RejectUnknownMembers(true))
		},
		run: func(call op.Call, in any) (any, error) { return bounded(call, *in.(*In)) },
	}
}
