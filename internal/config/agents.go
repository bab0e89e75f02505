package config

// Agents is the [agents] table.
type Agents struct {
	// Deny lists the tools that no agent may call or ask for. A * stands for any text.
	Deny []string `toml:"deny" json:"deny,omitempty"`
	// Wait is how many seconds a request waits while no screen has shown it, and WaitSeen once one has.
	Wait     float64 `toml:"wait" json:"wait,omitzero"`
	WaitSeen float64 `toml:"wait_seen" json:"waitSeen,omitzero"`
}
