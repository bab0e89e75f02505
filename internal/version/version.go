// Package version names this build.
package version

import "runtime/debug"

// Number is the release, set with -ldflags "-X omicos/internal/version.Number=…". Otherwise it
// ends in the commit that was built, so that a host left running by another build is noticed.
var Number string

func init() {
	if Number != "" {
		return
	}
	Number = "0.1.0-dev"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				Number += "+" + setting.Value[:7]
			}
		}
	}
}
