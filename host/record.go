package host

import (
	"os"
	"path/filepath"

	"omicos/internal/config"
	"omicos/internal/jsonx"
	"omicos/internal/proc"
	"omicos/internal/reach"
	"omicos/store"
)

const recordFormat = 1

// A record is the user's own proof that they started a host. A lease is no such proof: it lies in
// the project, which may be a stranger's. Only a record or a setting sends omicos to another node.
type record struct {
	Format int `json:"format"`
	// Program is omicos's path on the host's node.
	Program string `json:"program"`
	// Job and Cluster are set for a host inside a Slurm job.
	Job     string `json:"job,omitempty"`
	Cluster string `json:"cluster,omitempty"`
}

func recordPath(holder proc.Identity) string {
	return filepath.Join(config.UserState(), "hosts", store.Hash(jsonx.Raw(holder))[:32]+".json")
}

// writeRecord is for this process, before it takes the lease. Nobody looks for the file until then.
func writeRecord() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	path := recordPath(proc.Self())
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, jsonx.Raw(record{recordFormat, program, reach.Here().Job, os.Getenv("SLURM_CLUSTER_NAME")}), 0o600)
}

func readRecord(holder proc.Identity) (found record, ok bool) {
	data, err := os.ReadFile(recordPath(holder))
	if err != nil || jsonx.Unmarshal(data, &found) != nil || found.Format != recordFormat {
		return record{}, false
	}
	return found, true
}

func dropRecord(holder proc.Identity) { _ = os.Remove(recordPath(holder)) }
