package config

// Chat is the [chat] table.
type Chat struct{}
