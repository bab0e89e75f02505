// Command omicos is a terminal-first research workbench.
package main

import (
	"os"

	"omicos/cmd/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
