package config

import "path/filepath"

// Wisp is the [wisp] table: where Wisp Science keeps its data, and how much of it a snapshot shows. Zero means the default.
type Wisp struct {
	AppDataDir     string `toml:"app_data_dir" json:"appDataDir,omitempty"`
	MaxSessions    uint   `toml:"max_sessions" json:"maxSessions,omitzero"`
	MaxRuns        uint   `toml:"max_runs" json:"maxRuns,omitzero"`
	MaxArtifacts   uint   `toml:"max_artifacts" json:"maxArtifacts,omitzero"`
	MaxMemoryFiles uint   `toml:"max_memory_files" json:"maxMemoryFiles,omitzero"`
	WispMdMaxBytes uint   `toml:"wisp_md_max_bytes" json:"wispMdMaxBytes,omitzero"`
}

// Folder is AppDataDir as an absolute path, or empty.
func (w Wisp) Folder() string {
	if w.AppDataDir == "" {
		return ""
	}
	return absolute(filepath.Dir(UserFile()), w.AppDataDir)
}
