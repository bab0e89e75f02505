package config

// Personal holds the features' tables. Only the user's own file may set them, since a project's may be a stranger's.
type Personal struct {
	Data         Data         `toml:"data" json:"data,omitzero"`
	Slurm        Slurm        `toml:"slurm" json:"slurm,omitzero"`
	Agents       Agents       `toml:"agents" json:"agents,omitzero"`
	Chat         Chat         `toml:"chat" json:"chat,omitzero"`
	Wisp         Wisp         `toml:"wisp" json:"wisp,omitzero"`
	Cloud        Cloud        `toml:"cloud" json:"cloud,omitzero"`
	Environments Environments `toml:"environments" json:"environments,omitzero"`
	Research     Research     `toml:"research" json:"research,omitzero"`
}
