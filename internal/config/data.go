package config

// Data is the [data] table.
type Data struct{}
