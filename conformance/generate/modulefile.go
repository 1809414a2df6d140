//go:build linux

package generate

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

// moduleFile reads one file of a Go module, at a version that this module need not require.
func moduleFile(module, version, name string) ([]byte, error) {
	download := exec.Command("go", "mod", "download", "-json", module+"@"+version)
	download.Dir = os.TempDir() // outside this module, whose go.sum must not change
	download.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	output, err := download.Output()

	// The command also fails for a module that needs a newer Go, but only once it has fetched and verified the archive.
	var downloaded struct{ Zip, Sum, Error string }
	if json.Unmarshal(output, &downloaded) != nil || downloaded.Sum == "" {
		return nil, fmt.Errorf("downloading %s@%s: %s: %w", module, version, downloaded.Error, err)
	}

	archive, err := zip.OpenReader(downloaded.Zip)
	if err != nil {
		return nil, err
	}
	defer archive.Close()

	return fs.ReadFile(archive, module+"@"+version+"/"+name)
}
