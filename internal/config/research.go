package config

// Research is the [research] table.
type Research struct{}
