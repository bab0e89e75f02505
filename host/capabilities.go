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
func Describe(settings config.Kernels, personal config.Personal) Capabilities {
	const available = "available"
	given := func(set bool, otherwise string) string {
		if set {
			return "configured"
		}
		return otherwise
	}
	described := Capabilities{Schema: "omicos.capabilities/1", RuntimeVersion: version.Number, Features: []Feature{
		{ID: "science.python", State: given(settings.Python.Path != "", "unverified"), Description: "Persistent Python kernels", Requires: []string{"Python 3.9 or newer"}},
		{ID: "science.r", State: given(settings.Rscript.Path != "", "optional"), Description: "Persistent R kernels", Requires: []string{"R 4.0 or newer"}},
		{ID: "science.execution", State: available, Description: "Queued execution with durable receipts", Limits: map[string]int64{
			"codeCharacters": execution.MaxCode, "outputCharacters": execution.MaxOutput,
			"artifactBytes": execution.MaxArtifactBytes, "fullOutputBytes": execution.MaxLogBytes, "pageSize": store.PageSize,
		}},
		{ID: "science.events", State: available, Description: "Numbered events that a view can resume from"},
		{ID: "science.environment", State: available, Description: "Fingerprints of every installed package"},
		{ID: "notebook", State: available, Description: "Jupyter notebooks, in the terminal and headless", Limits: map[string]int64{
			"fileBytes": notebook.MaxBytes, "streamBytesPerCell": kernel.StreamLimit,
		}},
		{ID: "data", State: available, Description: "Tables of any size, and verified imports"},
		{ID: "science.anndata-explorer", State: available, Description: "AnnData audit and plots", Requires: []string{"h5py for files; matplotlib for plots"}},
		{ID: "pipeline.local", State: available, Description: "Pipelines with gates, reuse and recovery"},
		{ID: "runner.ssh-slurm", State: "optional", Description: "Kernels and steps over SSH and Slurm", Requires: []string{"ssh or Slurm's commands"}},
		{ID: "agent.tools", State: available, Description: "Tools over MCP and omicos call, under approval"},
		{ID: "agent.chat", State: given(len(personal.Chat.Models) > 0, "optional"), Description: "The Scientist chat", Requires: []string{"a model in your settings"}},
		{ID: "figures", State: available, Description: "Figure studio and assemblies"},
		{ID: "provenance", State: available, Description: "What made a file, and bundles of that"},
		{ID: "research.plans", State: available, Description: "Plans, methods, dossiers, the loop and artifacts"},
		{ID: "memory", State: available, Description: "Project memory"},
		{ID: "environment.provisioning", State: available, Description: "Managed virtual environments"},
		{ID: "runtime.provisioning", State: available, Description: "A managed base Python"},
		{ID: "cloud.commerce", State: "unverified", Description: "The optional cloud store; unverified against the real service"},
	}}
	described.Protocol.Current, described.Protocol.Minimum, described.Protocol.Maximum = rpc.Version, rpc.Version, rpc.Version
	return described
}
