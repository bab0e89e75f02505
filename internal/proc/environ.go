package proc

import (
	"slices"
	"strings"
)

// Getenv looks a variable up in another process's environment. The last of a name counts.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
