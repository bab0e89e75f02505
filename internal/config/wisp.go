package config

// Wisp is the [wisp] table.
type Wisp struct{}
