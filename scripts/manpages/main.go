// Manpages writes a manual page for each command into the folder that it is given.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"omicos/cmd/cli"
	"omicos/internal/version"
)

func main() {
	root := cli.NewRoot()
	root.DisableAutoGenTag = true
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "omicos " + version.Number, Manual: "omicos manual"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
