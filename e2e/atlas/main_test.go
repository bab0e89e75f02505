package atlas

import (
	"testing"

	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
