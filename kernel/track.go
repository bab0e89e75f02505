package kernel

import (
	"omicos/internal/config"
	"omicos/kernel/usage"
)

// Track is the Spec.Track that the settings ask for.
func (l Launcher) Track() usage.How {
	switch l.Settings.RecordFiles {
	case config.RecordNothing:
		return ""
	case config.RecordSystemCalls:
		return usage.SystemCall
	}
	return usage.Interpreter
}
