package config

// Resources are what one Slurm job asks for. Zero values leave the choice to the cluster.
type Resources struct {
	CPUs int `toml:"cpus,omitzero" json:"cpus,omitzero"`
	// Memory has a unit, such as "16G".
	Memory string `toml:"memory,omitempty" json:"memory,omitempty"`
	// Time is a span such as "90m" or "2d", or Slurm's own "1-12:00:00".
	Time      string `toml:"time,omitempty" json:"time,omitempty"`
	Partition string `toml:"partition,omitempty" json:"partition,omitempty"`
	Account   string `toml:"account,omitempty" json:"account,omitempty"`
	QOS       string `toml:"qos,omitempty" json:"qos,omitempty"`
	GPUs      int    `toml:"gpus,omitzero" json:"gpus,omitzero"`
	GPUType   string `toml:"gpu_type,omitempty" json:"gpuType,omitempty"`
}

// Slurm is the [slurm] table. Its Resources are the defaults of every job.
type Slurm struct {
	Resources
	// Options are more arguments for sbatch, such as "--constraint=avx512".
	Options []string `toml:"options" json:"options,omitempty"`
	// MaxRunning is how many tasks of an array may run at once.
	MaxRunning int `toml:"max_running" json:"maxRunning,omitzero"`
	// PollSeconds is the longest time between two questions to the controller.
	PollSeconds float64 `toml:"poll_seconds" json:"pollSeconds,omitzero"`
	// FileWaitSeconds is how long a file that a job wrote may take to appear here.
	FileWaitSeconds float64 `toml:"file_wait_seconds" json:"fileWaitSeconds,omitzero"`
}
