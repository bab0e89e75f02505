package config

// Environments is the [environments] table.
type Environments struct{}
