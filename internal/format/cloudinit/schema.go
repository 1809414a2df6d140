package cloudinit

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/format/schema"
)

// schemaJSON is cloud-init's schema, less its descriptions. make generate writes it.
//
//go:embed data/schema.json
var schemaJSON []byte

// otherKeys are read by cloud-init's core, or by Amazon's modules, and are not in the schema.
const otherKeys = `cloud_config_modules cloud_final_modules cloud_init_modules datasource datasource_list def_log_file launch-index
	log_cfgs merge_how merge_type network output reporting repo_releasever repo_update repo_upgrade repo_upgrade_exclude selinux
	syslog_fix_perms system_info vendor_data`

var configSchema = sync.OnceValue(func() *schema.Schema {
	root := schema.MustParse(schemaJSON)
	for key := range strings.FieldsSeq(otherKeys) {
		if root.Properties[key] == nil {
			root.Properties[key] = new(schema.Schema)
		}
	}

	root.Closed = true
	return root
})
