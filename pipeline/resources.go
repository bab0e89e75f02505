package pipeline

// Resources are what a job asks of Slurm.
type Resources struct {
	CPUs      int    `json:"cpus,omitzero"`
	Memory    string `json:"memory,omitempty"`
	Time      string `json:"time,omitempty"`
	Partition string `json:"partition,omitempty"`
	Account   string `json:"account,omitempty"`
	GPUs      string `json:"gpus,omitempty"`
}
