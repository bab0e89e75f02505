package host

import (
	"omicos/execution"
	"omicos/internal/config"
	"omicos/internal/rpc"
	"omicos/internal/version"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/store"
)

// Capabilities says what this build can do.
type Capabilities struct {
	Schema         string `json:"schema"`
	RuntimeVersion string `json:"runtimeVersion"`
	Protocol       struct {
		Current int `json:"current"`
		Minimum int `json:"minimum"`
		Maximum int `json:"maximum"`
	} `json:"protocol"`
	Features []Feature `json:"features"`
}

// Feature is one capability.
type Feature struct {
	ID string `json:"id"`
	// State is available, configured (set but not probed), optional, unavailable or unverified.
	State       string           `json:"state"`
	Description string           `json:"description"`
	Requires    []string         `json:"requires,omitempty"`
	Limits      map[string]int64 `json:"limits,omitempty"`
}

// Describe builds the capability document. It starts no interpreter and uses no network.
func Describe(settings config.Kernels) Capabilities {
	const available, unavailable = "available", "unavailable"
	interpreter := func(setting config.Interpreter, otherwise string) string {
		if setting.Path != "" {
			return "configured"
		}
		return otherwise
	}
	described := Capabilities{Schema: "omicos.capabilities/1", RuntimeVersion: version.Number, Features: []Feature{
		{ID: "science.python", State: interpreter(settings.Python, "unverified"), Description: "Persistent Python kernels", Requires: []string{"Python 3.9 or newer"}},
		{ID: "science.r", State: interpreter(settings.Rscript, "optional"), Description: "Persistent R kernels", Requires: []string{"R 4.0 or newer"}},
		{ID: "science.execution", State: available, Description: "Queued execution with durable receipts", Limits: map[string]int64{
			"codeCharacters": execution.MaxCode, "outputCharacters": execution.MaxOutput,
			"artifactBytes": execution.MaxArtifactBytes, "fullOutputBytes": execution.MaxLogBytes, "pageSize": store.PageSize,
		}},
		{ID: "science.events", State: available, Description: "Numbered events that a view can resume from"},
		{ID: "science.environment", State: available, Description: "Fingerprints of every installed package"},
		{ID: "notebook", State: available, Description: "Jupyter notebooks, in the terminal and headless", Limits: map[string]int64{
			"fileBytes": notebook.MaxBytes, "streamBytesPerCell": kernel.StreamLimit,
		}},
		{ID: "agent.tools", State: available, Description: "Tools through omicos call"},
		{ID: "science.anndata-explorer", State: unavailable, Description: "AnnData audit and plots"},
		{ID: "memory", State: unavailable, Description: "Project memory"},
		{ID: "figures", State: unavailable, Description: "Figure studio and assemblies"},
		{ID: "research.plans", State: unavailable, Description: "Research plans"},
		{ID: "pipeline.local", State: unavailable, Description: "Pipelines"},
		{ID: "agent.chat", State: unavailable, Description: "The Scientist chat"},
		{ID: "cloud.commerce", State: unavailable, Description: "The cloud store"},
		{ID: "environment.provisioning", State: unavailable, Description: "Managed virtual environments"},
		{ID: "runtime.provisioning", State: unavailable, Description: "A managed base Python"},
		{ID: "runner.ssh-slurm", State: unavailable, Description: "Kernels and steps over SSH and Slurm"},
	}}
	described.Protocol.Current, described.Protocol.Minimum, described.Protocol.Maximum = rpc.Version, rpc.Version, rpc.Version
	return described
}
