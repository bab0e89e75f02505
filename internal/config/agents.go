package config

// Agents is the [agents] table.
type Agents struct{}
