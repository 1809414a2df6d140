//go:build linux

package generate

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// CloudConfig reduces cloud-init's schema to its keys and types.
func CloudConfig() (Table, error) {
	const path = "debian/root/usr/lib/python3/dist-packages/cloudinit/config/schemas/schema-cloud-config-v1.json"
	content, err := os.ReadFile(filepath.Join(os.Getenv("UDGEN_TOOLS"), path))
	var root jsonSchema
	if err == nil {
		err = json.Unmarshal(content, &root)
	}
	if err != nil {
		return Table{}, err
	}
	return schemaTable("internal/format/cloudinit/data/schema.json", "schema-cloud-config-v1.json of cloud-init 22.4",
		root.reduce(&root).Properties)
}
