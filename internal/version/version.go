// Package version names this build.
package version

// Number is the release, set with -ldflags "-X omicos/internal/version.Number=…".
var Number = "0.1.0-dev"
