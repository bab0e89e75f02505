package config

// Cloud is the [cloud] table.
type Cloud struct {
	// Base is the store's origin, if it is not the default one.
	Base string `toml:"base" json:"base,omitempty"`
}
