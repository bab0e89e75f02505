package config

// Slurm is the [slurm] table.
type Slurm struct{}
