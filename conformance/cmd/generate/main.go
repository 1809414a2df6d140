//go:build linux

// Command generate rewrites udgen's data files from the programs that they describe.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/testing/sample"
)

func main() {
	boot.RunStage()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	pool, err := boot.Start(2)
	if err != nil {
		return err
	}
	tables, err := generate.All(pool, boot.AllMinors)
	if err = errors.Join(err, pool.Close()); err != nil {
		return err
	}

	instanceTypes, err := generate.InstanceTypes()
	if err != nil {
		return err
	}

	for _, table := range append(tables, instanceTypes) {
		if err := files.Write(filepath.Join(sample.Root(), table.Path), []byte(table.Content), 0o644); err != nil {
			return err
		}
		fmt.Println("wrote", table.Path)
	}
	return nil
}
