package pipeline

import (
	"omicos/feature"
	"omicos/internal/op"
)

// Service is the package's part of a host.
type Service struct{ host feature.Host }

// New returns the service.
func New(host feature.Host) *Service { return &Service{host: host} }

// Register adds the package's operations and tools.
func (s *Service) Register(op.Registry) {}
