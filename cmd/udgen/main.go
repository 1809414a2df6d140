// Command udgen writes and checks the EC2 user data of EKS nodes, and launches them.
package main

import (
	"os"
	"runtime/debug"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/terminal"
)

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(700 << 20) // near it, the collector works harder and the heap no longer doubles
	}
	os.Exit(cli.Run(terminal.Context(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
