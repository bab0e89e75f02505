// Package e2e drives the real binary, with real interpreters.
package e2e

import (
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
