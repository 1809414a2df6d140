// Command udgen writes and checks the EC2 user data of EKS nodes, and launches them.
package main

import (
	"os"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/terminal"
)

func main() {
	os.Exit(cli.Run(terminal.Context(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
