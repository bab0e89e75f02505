package config

import "path/filepath"

// Data is the [data] table.
type Data struct {
	// Roots are folders outside the project that agents and pipelines may use.
	Roots []string `toml:"roots" json:"roots,omitempty"`
	// ImportLimitGiB is the size of the largest file that an import takes. Zero means the default.
	ImportLimitGiB float64 `toml:"import_limit_gib" json:"importLimitGiB,omitzero"`
	// CABundle is a PEM file of certificates that downloads trust beside the system's.
	CABundle string `toml:"ca_bundle" json:"caBundle,omitempty"`
}

// UserPath makes a path in the user's settings absolute: ~/ is the home folder, and a relative path starts at that file's folder.
func UserPath(path string) string { return absolute(filepath.Dir(UserFile()), path) }
