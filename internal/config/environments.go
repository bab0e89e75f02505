package config

// Environments is the [environments] table.
type Environments struct {
	// Index is a site's mirror of PyPI.
	Index string `toml:"index" json:"index,omitempty"`
}
