// Package driver embeds the code that runs inside the interpreters.
//
// An interpreter is started on a short bootstrap script. That script reads the
// other files from the first frame, so nothing is written to disk.
package driver

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed python/bootstrap.py python/*/*.py r/*.R
var files embed.FS

// Driver is what one language needs to start.
type Driver struct {
	// Flags go between the interpreter and the script.
	Flags     []string
	Bootstrap []byte
	// Sources holds each file's path from the bootstrap script, and its text, all followed by a NUL.
	Sources []byte
}

// For returns the driver of "python" or "r".
func For(language string) (Driver, error) {
	switch language {
	case "python":
		// -u also unbuffers C's stdout, so an unfinished line stays in its cell.
		return load("python/bootstrap.py", "python/*/*.py", "-u")
	case "r":
		return load("r/bootstrap.R", "r/*.R")
	}
	return Driver{}, fmt.Errorf("there is no driver for the language %q", language)
}

// AnnDataPackage is the name of the Python package that audits and plots AnnData.
const AnnDataPackage = "omicos_anndata"

// AnnDataFiles are that package's files.
func AnnDataFiles() (fs.FS, error) { return fs.Sub(files, "python/"+AnnDataPackage) }

func load(bootstrap, pattern string, flags ...string) (Driver, error) {
	driver := Driver{Flags: flags}
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return driver, err
	}
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return driver, err
		}
		if name != bootstrap {
			driver.Sources = fmt.Appendf(driver.Sources, "%s\x00%s\x00", strings.TrimPrefix(name, path.Dir(bootstrap)+"/"), text)
		}
	}
	driver.Bootstrap, err = files.ReadFile(bootstrap)
	return driver, err
}
