package cloudinit

import (
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

const freeKeys = `allow_public_ssh_keys ansible apt ca-certs ca_certs chef chpasswd cloud_config_modules cloud_init_modules
	datasource datasource_list def_log_file device_aliases disable_ec2_metadata disable_root disable_root_opts disk_setup drivers
	final_message fqdn fs_setup groups growpart hostname keyboard locale locale_configfile log_cfgs manage_etc_hosts
	manage_resolv_conf merge_how merge_type mount_default_fields mounts network no_ssh_fingerprints ntp output
	package_reboot_if_required package_update package_upgrade password phone_home power_state prefer_fqdn_over_hostname
	preserve_hostname puppet random_seed repo_releasever repo_update repo_upgrade repo_upgrade_exclude reporting resize_rootfs
	resolv_conf rh_subscription rsyslog salt_minion selinux snap ssh ssh_authorized_keys ssh_deletekeys ssh_genkeytypes
	ssh_import_id ssh_keys ssh_publish_hostkeys ssh_pwauth ssh_quiet_keygen swap syslog_fix_perms system_info timezone user users
	vendor_data yum_repo_dir yum_repos launch-index`

var configShape = sync.OnceValue(func() *tree.Shape {
	commands := tree.ListOf(tree.Of(tree.String, tree.List))
	file := tree.Object(tree.Fields{
		"path": tree.Of(tree.String), "content": tree.Of(tree.String), "owner": nil, "permissions": nil,
		"encoding": tree.Of(tree.String), "append": nil, "defer": nil,
	})
	file.Valid = func(n *tree.Node) string {
		if n.Get("path").IsEmpty() {
			return "a file with a path"
		}
		return ""
	}
	fields := tree.Fields{
		RunCommands: commands, "bootcmd": commands, "write_files": tree.ListOf(file),
		"packages": tree.Of(tree.List, tree.String), "cloud_final_modules": tree.Of(tree.List),
	}
	for key := range strings.FieldsSeq(freeKeys) {
		fields[key] = nil
	}
	return tree.Object(fields)
})

// LooksLikeConfig reports whether text with no marker starts with a cloud-config key.
func LooksLikeConfig(body string) bool {
	key, rest, found := strings.Cut(text.FirstCode(body), ":")
	_, known := configShape().Fields[key]
	return found && known && (rest == "" || rest[0] == ' ')
}

// ReadConfig parses and checks a cloud-config. It returns nil if there is
// nothing that cloud-init could use.
func ReadConfig(r *diag.Report, at diag.Place, body string) *tree.Node {
	documents, ok := tree.ParseYAML(r, at, body, tree.Dialect{YAML11: true, LastKeyWins: true})
	if !ok || len(documents) == 0 {
		return nil
	}
	root := documents[0]
	if len(documents) > 1 || root.Kind != tree.Map {
		r.Errorf(documents[min(1, len(documents)-1)].In(at), diag.CloudConfigInvalid,
			"a cloud-config must be one YAML map, or cloud-init skips all of it").
			Hint("give each document a file of its own, starting with #cloud-config")
		return nil
	}
	checker := tree.Checker{
		Report: r, Place: func(n *tree.Node) diag.Place { return n.In(at) },
		Invalid: diag.CloudConfigInvalid, Unknown: diag.CloudConfigUnknown, UnknownEffect: "cloud-init ignores what it does not know",
	}
	checker.Check("", root, configShape())
	if modules := root.Get("cloud_final_modules"); modules.Is(tree.List) &&
		!strings.Contains(strings.ReplaceAll(modules.Inline(), "_", "-"), "scripts-user") {
		r.Warnf(modules.In(at), diag.BootstrapUnreachable,
			"cloud_final_modules replaces the image's list and lacks scripts-user, so no script runs").
			Hint("add scripts-user to the list")
	}
	return root
}

// CommandScript is the script that cloud-init makes of runcmd or bootcmd, and
// for each of its lines the command that it came from.
func CommandScript(commands *tree.Node) (script string, origins []*tree.Node) {
	var b strings.Builder
	b.WriteString("#!/bin/sh\n")
	origins = []*tree.Node{commands}
	for _, command := range commands.Items() {
		start := b.Len()
		for i, word := range command.Items() {
			if i > 0 {
				b.WriteByte(' ')
			}
			b.WriteString(shell.Quote(word.String()))
		}
		b.WriteString(command.String() + "\n")
		origins = append(origins, slices.Repeat([]*tree.Node{command}, strings.Count(b.String()[start:], "\n"))...)
	}
	return b.String(), origins
}
