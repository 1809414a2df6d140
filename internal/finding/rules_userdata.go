package finding

// userDataRules are about the user's own scripts and documents.
var userDataRules = []Rule{
	{
		Code:  FormatWrong,
		Title: "The AMI family does not read this format",
		Why: "AL2 reads scripts, cloud-config and MIME archives. AL2023 reads those and NodeConfig, Bottlerocket only TOML, " +
			"and Windows only PowerShell. Given anything else, the node skips it or fails to boot.\n\n" +
			"It is also reported for user data that is already base64, and for a file that is not what the command takes.",
		Remedy: "Check that the family is the image's, and give the plain text. `udgen convert --to FAMILY` rewrites user data " +
			"for another family.",
		SeeAlso: "families.md#families",
		Wrong: Example{YAML: bottlerocketGroup + `
userData: |
  #!/bin/bash
  sysctl -w vm.max_map_count=262144`},
		Right: Example{YAML: bottlerocketGroup + `
userData: |
  [settings.kernel.sysctl]
  "vm.max_map_count" = "262144"`},
	},
	{
		Code:  FormatAmbiguous,
		Title: "It is not clear what kind of document this is",
		Why: "cloud-init tells a script from a cloud-config by its first line, and nodeadm knows a NodeConfig by its " +
			"`apiVersion` and `kind`. A document without its marker is skipped, or is run as something else.",
		Remedy: "Start the document with `#!/bin/bash`, `#cloud-config` or `MIME-Version: 1.0`. To name a file in `userData`, " +
			"write `{file: setup.sh}`.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  packages: [jq]`},
		Right: Example{YAML: al2023Group + `
userData: |
  #cloud-config
  packages: [jq]`},
	},
	{
		Code:  MIMEInvalid,
		Title: "cloud-init or nodeadm would misread a MIME archive",
		Why: "Without `MIME-Version` at the very top, or with a boundary that matches no line, cloud-init runs none of the " +
			"parts. nodeadm is stricter: it stops at a malformed header or a missing closing boundary, and the node never " +
			"joins.",
		Remedy: "Start with `MIME-Version: 1.0` and the `Content-Type`, put an empty line after each part's headers, and end with " +
			"the boundary followed by `--`. Or give udgen the parts as separate files, and it writes the archive.",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript
#!/bin/bash
dnf install -y jq
--B--`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript

#!/bin/bash
dnf install -y jq
--B--`},
		},
	},
	{
		Code:  PartIgnored,
		Title: "Nothing on the node acts on a part of the user data",
		Why: "The node joins, but this piece never runs. cloud-init skips a part whose type it does not know, and text outside " +
			"the boundaries. Of two scripts with one filename, it keeps only the later. Some commands and tags also have no " +
			"effect on this image.",
		Remedy: "Give the part a type that cloud-init knows and a filename of its own, or remove it.",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shell-script

#!/bin/bash
dnf install -y jq
--B--`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript

#!/bin/bash
dnf install -y jq
--B--`},
		},
	},
	{
		Code:  PartUnchecked,
		Title: "What a part does at boot cannot be checked",
		Why: "The part downloads or generates its content on the node, as `#include` and Jinja templates do, or it changes a " +
			"file of the image that udgen's checks rely on. udgen keeps it, but cannot tell what the node ends up with. " +
			"nodeadm never sees a NodeConfig that cloud-init downloads.",
		Remedy: "Put the content into the user data if you can. Otherwise test it on one node.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #include
  https://config.example/setup.sh`},
		Right: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  dnf install -y jq`},
	},
	{
		Code:  ShebangMissing,
		Title: "A script does not start with #!",
		Why: "cloud-init executes a script directly, and does not fall back to a shell. If its first two bytes are not `#!`, " +
			"it is skipped or fails with \"Exec format error\". When udgen renders such a script it adds `#!/bin/bash`, but " +
			"other tools do not.",
		Remedy: "Make `#!/bin/bash` the very first line, with nothing before it.",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other:   File{Name: "setup.sh", Content: `dnf install -y jq`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
dnf install -y jq`},
		},
	},
	{
		Code:  ShellSyntax,
		Title: "A shell script has a syntax error",
		Why: "The shell runs the script up to the error and stops there. The rest never runs, and the node usually joins all " +
			"the same, half set up.",
		Remedy: "Correct the script. `bash -n FILE` checks it without running it.",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
if [ -b /dev/nvme1n1 ]; then
  mkfs.xfs /dev/nvme1n1`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
if [ -b /dev/nvme1n1 ]; then
  mkfs.xfs /dev/nvme1n1
fi`},
		},
	},
	{
		Code:  BootstrapCalled,
		Title: "A script calls the bootstrap itself",
		Why: "udgen, Karpenter and EKS each add their own bootstrap. On AL2 and Windows the first call starts kubelet, and the " +
			"node registers without the labels and taints of the second. On AL2023, `/etc/eks/bootstrap.sh` only fails, so " +
			"its arguments are lost.",
		Remedy: "Remove the call. Move its arguments to `labels`, `taints`, `kubelet` and `bootstrapArgs`, and the commands after " +
			"it to `postBootstrap`. `udgen convert` does that for you.",
		Wrong: Example{YAML: al2Group + `
userData: |
  #!/bin/bash
  /etc/eks/bootstrap.sh prod --kubelet-extra-args --node-labels=team=ml`},
		Right: Example{YAML: al2Group + `
labels: {team: ml}`},
	},
	{
		Code:  BootstrapUnreachable,
		Title: "Something keeps the bootstrap from running",
		Why: "Scripts run only in the first boot. A reboot before AL2's bootstrap, or before a `required` script has ended, " +
			"means that the node never joins. So does a top-level `exit` before the Windows bootstrap, a shutdown, a masked " +
			"containerd, a reboot at every boot, or a cloud-config that turns off scripts or the metadata service.",
		Remedy:  "Remove the line, or move it to the end of `postBootstrap`.",
		SeeAlso: "families.md#reboots",
		Wrong: Example{YAML: al2Group + `
userData: |
  #!/bin/bash
  yum update -y kernel
  reboot`},
		Right: Example{YAML: al2Group + `
postBootstrap: |
  #!/bin/bash
  yum update -y kernel
  reboot`},
	},
	{
		Code:  BootstrapMissing,
		Title: "Nothing in the user data joins the node to a cluster",
		Why: "udgen sees no call of the bootstrap script, no NodeConfig and no Bottlerocket cluster settings. The instance " +
			"starts, but never becomes a node. EKS adds no bootstrap if the launch template names an image, and Karpenter " +
			"adds none for the Custom family.",
		Remedy: "Add the bootstrap, or use the image's own family so that udgen writes it. There is nothing to do for a fragment " +
			"that EKS merges, or for an image that joins by itself.",
		Wrong: Example{
			Command: "udgen inspect user-data.sh",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
yum install -y jq`},
		},
		Right: Example{
			Command: "udgen inspect user-data.sh",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
yum install -y jq
/etc/eks/bootstrap.sh prod`},
		},
	},
	{
		Code:  LostAtReboot,
		Title: "A reboot undoes an edit, or skips later scripts",
		Why: "On AL2023, nodeadm writes kubelet's and containerd's configuration at every boot, and your scripts run only in " +
			"the first. A script's edit of those files lasts until the node reboots.\n\n" +
			"A script that reboots the node also keeps the scripts after it from ever running.",
		Remedy: "Use the `kubelet` setting or a NodeConfig instead of editing the file. Reboot at the end of the last script, or " +
			"once from `bootcmd`.",
		SeeAlso: "families.md#reboots",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  sed -i 's/"maxPods": .*/"maxPods": 58,/' /etc/kubernetes/kubelet/config.json`},
		Right: Example{YAML: al2023Group + `
kubelet:
  maxPods: 58`},
	},
	{
		Code:  EditIgnored,
		Title: "A script's change to a file has no effect",
		Why: "The node joins without the change. kubelet reads only the drop-ins whose names end in `.conf`, and containerd " +
			"only the mirrors in a `hosts.toml`. nodeadm's own file wins over an `Environment` line for kubelet's flags. A file " +
			"in `/etc/eks/nodeadm.d` makes nodeadm write its files again, after your scripts have edited them.",
		Remedy:  "Do what the hint says, or use the settings `kubelet`, `kubeletFlags` and `registryMirrors`.",
		SeeAlso: "families.md#edits-of-the-nodes-files",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  cat > /etc/kubernetes/kubelet/config.json.d/50-pulls.yaml <<'EOF'
  apiVersion: kubelet.config.k8s.io/v1beta1
  kind: KubeletConfiguration
  registryPullQPS: 20
  EOF`},
		Right: Example{YAML: al2023Group + `
kubelet:
  registryPullQPS: 20`},
	},
	{
		Code:  EditUnchecked,
		Title: "A file of kubelet's or containerd's is changed in a way that udgen cannot follow",
		Why: "udgen follows a file that is written whole or added to, and `jq` where it sets fields to literal values. It does " +
			"not run `sed` or other programs, and does not see what is downloaded. It cannot tell whether the node starts " +
			"with such a file, and `inspect` and `diff` do not show what the file sets.",
		Remedy:  "Use the `kubelet` setting or a NodeConfig, or write the file out in the user data. Otherwise test it on one node.",
		SeeAlso: "families.md#edits-of-the-nodes-files",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  aws s3 cp s3://example/pulls.conf /etc/kubernetes/kubelet/config.json.d/50-pulls.conf`},
		Right: Example{YAML: al2023Group + `
kubelet:
  registryPullQPS: 20`},
	},
	{
		Code:  FileBroken,
		Title: "A script removes, empties or replaces a file that the node needs",
		Why: "Scripts run before kubelet and containerd start. On AL2023, nodeadm has written their configuration by then, and " +
			"does not write it again. Without such a file, or without nodeadm's flags for kubelet, the node does not join.\n\n" +
			"A command that writes to the file which it reads leaves it empty, as the shell empties it first. A disk that is " +
			"mounted on `/var/lib/kubelet` hides kubelet's kubeconfig.",
		Remedy:  "Remove the line. To edit a file, write to another one and move that into place. Copy a folder before you mount over it.",
		SeeAlso: "families.md#edits-of-the-nodes-files",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  cd /etc/kubernetes/kubelet
  jq '.registryPullQPS = 20' config.json > config.json`},
		Right: Example{YAML: al2023Group + `
kubelet:
  registryPullQPS: 20`},
	},
	{
		Code:  UnitInvalid,
		Title: "systemd would not start kubelet or containerd",
		Why: "A service has exactly one `ExecStart`. One in a drop-in is added to the unit's own, and systemd then refuses the " +
			"whole unit. It also does not start a service whose `EnvironmentFile` is missing.",
		Remedy:  "Clear the command with an empty `ExecStart=` before you set another. For kubelet's flags, use `kubeletFlags`.",
		SeeAlso: "families.md#edits-of-the-nodes-files",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  mkdir -p /etc/systemd/system/kubelet.service.d
  cat > /etc/systemd/system/kubelet.service.d/pods.conf <<'EOF'
  [Service]
  ExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS --max-pods=50
  EOF`},
		Right: Example{YAML: al2023Group + `
kubeletFlags: [--max-pods=50]`},
	},
	{
		Code:  KubeletEarly,
		Title: "A script starts or waits for kubelet before the bootstrap",
		Why: "Your `userData` scripts run before the bootstrap has configured kubelet. Starting kubelet there runs it without " +
			"its final settings. A loop that waits for kubelet or for the Node never ends, because the bootstrap waits for " +
			"the script, so the node never joins.",
		Remedy: "Remove the line, since the bootstrap starts kubelet. Move what needs a running kubelet to `postBootstrap`.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  until systemctl is-active kubelet; do sleep 5; done`},
		Right: Example{YAML: al2023Group + `
postBootstrap: |
  #!/bin/bash
  until systemctl is-active kubelet; do sleep 5; done`},
	},
	{
		Code:  KubeletDropIn,
		Title: "A script sets KUBELET_EXTRA_ARGS",
		Why: "On AL2, the bootstrap passes the generated labels and taints in that same variable, so either yours or the " +
			"generated value is lost. AL2023 does not read the variable at all.",
		Remedy: "Put the flags in `kubeletFlags`, or the settings in `kubelet`.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  echo 'KUBELET_EXTRA_ARGS=--max-pods=58' >> /etc/sysconfig/kubelet`},
		Right: Example{YAML: al2023Group + `
kubelet:
  maxPods: 58`},
	},
	{
		Code:  AL2Path,
		Title: "A script for AL2023 uses a file or tool of AL2",
		Why: "AL2023 has no `kubelet-config.json`, no `amazon-linux-extras` and no Docker. The command fails, or changes a " +
			"file that nothing reads. The node joins without the change.",
		Remedy: "Use the `kubelet` setting or a NodeConfig for kubelet and containerd, and `dnf` for packages.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  amazon-linux-extras install -y lustre`},
		Right: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  dnf install -y lustre-client`},
	},
	{
		Code:  ScriptOrder,
		Title: "A script runs after the bootstrap, though it comes before it",
		Why: "cloud-init runs scripts in the order of their filenames, not in the order of the parts. A part with no filename " +
			"is called `part-001`, `part-002` and so on. So `setup.sh`, and cloud-config's `runcmd`, run after an unnamed " +
			"bootstrap, when pods may already be starting.",
		Remedy: "Give the script a filename that starts with a digit, and move `runcmd` into a script. `udgen render` names the " +
			"parts for you.",
		Wrong: Example{
			Command: "udgen inspect user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript
Content-Disposition: attachment; filename="setup.sh"

#!/bin/bash
mount /dev/nvme1n1 /var/lib/containerd
--B
Content-Type: text/x-shellscript

#!/bin/bash
/etc/eks/bootstrap.sh prod
--B--`},
		},
		Right: Example{
			Command: "udgen inspect user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript
Content-Disposition: attachment; filename="10-setup.sh"

#!/bin/bash
mount /dev/nvme1n1 /var/lib/containerd
--B
Content-Type: text/x-shellscript

#!/bin/bash
/etc/eks/bootstrap.sh prod
--B--`},
		},
	},
	{
		Code:  FailureIgnored,
		Title: "The node joins even if this script fails",
		Why: "The script has an `exit 1`, but cloud-init goes on after a failed script, and so does the bootstrap. The node " +
			"joins and takes pods without whatever the script was to set up.",
		Remedy:  "If the node must not join without the script, give its item `required: true`. Otherwise there is nothing to do.",
		SeeAlso: "settings.md#required",
		Wrong: Example{YAML: al2023Group + `
userData:
  - content: |
      #!/bin/bash
      mount /dev/nvme1n1 /data || exit 1`},
		Right: Example{YAML: al2023Group + `
userData:
  - required: true
    content: |
      #!/bin/bash
      mount /dev/nvme1n1 /data || exit 1`},
	},
	{
		Code:  CloudConfigInvalid,
		Title: "A cloud-config value is not valid",
		Why: "cloud-init skips the whole document if it is not one YAML map, and a module fails at a value of the wrong type. " +
			"The node usually joins, without those files, packages or commands.\n\n" +
			"`permissions: 644` is reported too. It is a decimal number, and gives the file the mode 01204.",
		Remedy: "Correct the value. Write permissions in quotes, as `'0644'`.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #cloud-config
  write_files:
    - {path: /etc/motd, content: hello, permissions: 644}`},
		Right: Example{YAML: al2023Group + `
userData: |
  #cloud-config
  write_files:
    - {path: /etc/motd, content: hello, permissions: '0644'}`},
	},
	{
		Code:   CloudConfigUnknown,
		Title:  "A cloud-config has an unknown key",
		Why:    "cloud-init ignores a key that none of its modules reads. The node joins without what the key was to do.",
		Remedy: "Check the key's spelling and indentation.",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #cloud-config
  run_cmd: [systemctl enable --now amazon-ssm-agent]`},
		Right: Example{YAML: al2023Group + `
userData: |
  #cloud-config
  runcmd: [systemctl enable --now amazon-ssm-agent]`},
	},
	{
		Code:  CloudConfigConflict,
		Title: "Two cloud-config files set one key in ways that cannot be merged",
		Why: "udgen has cloud-init merge your cloud-config files, so that their lists are appended. A single value that " +
			"differs between two files cannot be merged, and the node would silently get only one of the two.",
		Remedy:  "Set the key in one file.",
		SeeAlso: "families.md#scripts-and-cloud-config",
		Wrong: Example{YAML: al2023Group + `
userData:
  - content: |
      #cloud-config
      timezone: UTC
  - content: |
      #cloud-config
      timezone: Europe/Berlin
      packages: [jq]`},
		Right: Example{YAML: al2023Group + `
userData:
  - content: |
      #cloud-config
      timezone: UTC
  - content: |
      #cloud-config
      packages: [jq]`},
	},
	{
		Code:  CloudConfigLost,
		Title: "A later cloud-config part replaces a key of an earlier one",
		Why: "Inside a MIME archive, cloud-init by default lets a later part replace a whole top-level key. Of two parts that " +
			"both have `runcmd`, `packages` or `write_files`, only the later takes effect. A part with a `merge_how` that " +
			"cloud-init cannot read is skipped whole.",
		Remedy: "Join the two parts, or give the later one the `Merge-Type` header that the hint shows.",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/cloud-config

packages: [jq]
--B
Content-Type: text/cloud-config

packages: [htop]
--B--`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/cloud-config

packages: [jq, htop]
--B--`},
		},
	},
	{
		Code:  NodeConfigInvalid,
		Title: "nodeadm would stop at a NodeConfig",
		Why: "nodeadm stops at a NodeConfig with the wrong `apiVersion` or `kind`, or with a value of the wrong type. It then " +
			"starts neither containerd nor kubelet, so the node never joins.",
		Remedy: "Correct the value. On the node, `journalctl -u nodeadm-config` has nodeadm's own message.",
		Wrong: Example{YAML: nodeConfigGroup + `
    kubelet:
      flags: --v=4`},
		Right: Example{YAML: nodeConfigGroup + `
    kubelet:
      flags: [--v=4]`},
	},
	{
		Code:  NodeConfigUnknown,
		Title: "nodeadm ignores a field of a NodeConfig",
		Why: "nodeadm silently drops a field or a feature gate that it does not know: one that is misspelt, at the wrong " +
			"level, or newer than the image. The node joins without the setting.",
		Remedy: "Check the spelling, the case and the level. kubelet's own fields go under `spec.kubelet.config`. For a new " +
			"field, pin a later image.",
		Wrong: Example{YAML: nodeConfigGroup + `
    kubelet:
      maxPods: 58`},
		Right: Example{YAML: nodeConfigGroup + `
    kubelet:
      config:
        maxPods: 58`},
	},
	{
		Code:  NodeConfigLost,
		Title: "nodeadm never reads a NodeConfig",
		Why: "nodeadm reads only the top-level parts of the type `application/node.eks.aws`, and only the first YAML document " +
			"of each. In `/etc/eks/nodeadm.d` it reads only `.yaml`, `.yml` and `.json` files. It skips any other NodeConfig " +
			"without a message.",
		Remedy: "Give each NodeConfig a top-level part of its own, with `Content-Type: application/node.eks.aws`. `udgen render` " +
			"does that for you.",
		Wrong: Example{
			Command: "udgen inspect user-data.txt --target eks-fragment",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: application/yaml

apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec: {kubelet: {config: {maxPods: 58}}}
--B--`},
		},
		Right: Example{
			Command: "udgen inspect user-data.txt --target eks-fragment",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: application/node.eks.aws

apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec: {kubelet: {config: {maxPods: 58}}}
--B--`},
		},
	},
	{
		Code:  ContainerdInvalid,
		Title: "containerd or its CRI plugin would not start",
		Why: "containerd exits at a value of the wrong type. Its CRI plugin does not load with some combinations, such as " +
			"`registry.mirrors` beside the `config_path` that nodeadm sets. kubelet needs both, so the node never joins.\n\n" +
			"With a `hosts.toml` that does not parse, the node joins but pulls without its mirrors. With a runtime type that " +
			"containerd 2 has removed, it joins but starts no pod.",
		Remedy: "Correct the value. For mirrors, use the setting `registryMirrors`.",
		Wrong: Example{YAML: nodeConfigGroup + `
    containerd:
      config: |
        [plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]
        endpoint = ["https://mirror.example"]`},
		Right: Example{YAML: al2023Group + `
registryMirrors:
  docker.io: [https://mirror.example]`},
	},
	{
		Code:  ContainerdUnknown,
		Title: "containerd ignores a key or a plugin",
		Why: "containerd ignores a key that it does not know, has removed, or finds in the wrong table. containerd 2 has renamed the CRI " +
			"plugin's tables, and ignores most of the old ones once the configuration uses a new one. The node joins without " +
			"the setting.",
		Remedy: "Check the key's spelling and its table. Write a plugin's full name, in quotes.",
		Wrong: Example{YAML: nodeConfigGroup + `
    containerd:
      config: |
        [plugins."io.containerd.grpc.v1.cri"]
        max_concurent_downloads = 10`},
		Right: Example{YAML: nodeConfigGroup + `
    containerd:
      config: |
        [plugins."io.containerd.grpc.v1.cri"]
        max_concurrent_downloads = 10`},
	},
	{
		Code:  SettingHidden,
		Title: "A flag or a later list hides a setting or a taint",
		Why: "kubelet does not merge lists of taints. It keeps the last `--register-with-taints`, and any such flag replaces " +
			"`registerWithTaints`. Other flags also win over the configuration file. The node joins without the hidden taint " +
			"or setting, so pods that it should keep off can land on it.",
		Remedy:  "Give all the taints in one list, and each setting in one place.",
		SeeAlso: "families.md#labels-and-taints",
		Wrong: Example{
			Command: "udgen inspect user-data.sh",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
/etc/eks/bootstrap.sh prod --kubelet-extra-args \
  '--register-with-taints=gpu:NoSchedule --register-with-taints=spot:NoSchedule'`},
		},
		Right: Example{
			Command: "udgen inspect user-data.sh",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
/etc/eks/bootstrap.sh prod --kubelet-extra-args \
  '--register-with-taints=gpu:NoSchedule,spot:NoSchedule'`},
		},
	},
	{
		Code:  SettingNotFound,
		Title: "A setting is not in the Custom user data",
		Why: "With the Custom family, the user data reaches the node unchanged. A label, taint or kubelet setting of the group " +
			"is not passed to kubelet unless your own script or NodeConfig does that.",
		Remedy: "Write the setting into the user data, or use `template: true` and `{{ udgen.kubeletArgs }}`. If the image is " +
			"built on one of EKS's, use that family.",
		SeeAlso: "settings.md#template",
		Wrong: Example{YAML: customGroup + `
taints: ["dedicated=ml:NoSchedule"]
userData: |
  #!/bin/bash
  /etc/eks/bootstrap.sh prod`},
		Right: Example{YAML: customGroup + `
taints: ["dedicated=ml:NoSchedule"]
userData: |
  #!/bin/bash
  /etc/eks/bootstrap.sh prod \
    --kubelet-extra-args --register-with-taints=dedicated=ml:NoSchedule`},
	},
	{
		Code:  KarpenterLoses,
		Title: "Karpenter would drop or corrupt part of the user data",
		Why: "On Karpenter's nodes, the controller merges your user data with its own, and loses some of it. It replaces your " +
			"taints, drops the Bottlerocket settings that it does not know, and on AL2023 drops the headers of MIME parts and " +
			"takes a bare cloud-config for a NodeConfig. udgen renders the right result, but the node gets Karpenter's.",
		Remedy:  "Write it as the hint says. Taints belong in the NodePool, and a cloud-config in a MIME archive.",
		SeeAlso: "families.md#targets",
		Wrong: Example{YAML: karpenterClass + `
  amiSelectorTerms: [{alias: al2023@latest}]
  userData: |
    #cloud-config
    packages: [jq]`},
		Right: Example{YAML: karpenterClass + `
  amiSelectorTerms: [{alias: al2023@latest}]
  userData: |
    #!/bin/bash
    dnf install -y jq`},
	},
	{
		Code:  ProxyExemption,
		Title: "A proxy is set, and the metadata service is not exempted",
		Why: "A proxy cannot reach the instance's metadata service at 169.254.169.254. If requests for it go to the proxy, the " +
			"bootstrap and kubelet may get no credentials, and then the node does not join.",
		Remedy: "Use the setting `proxy`, which configures every service and adds the exemptions. Or add 169.254.169.254 to " +
			"`NO_PROXY`.",
		SeeAlso: "settings.md#proxy",
		Wrong: Example{YAML: al2023Group + `
userData: |
  #!/bin/bash
  echo HTTP_PROXY=http://proxy.example:3128 >> /etc/environment`},
		Right: Example{YAML: al2023Group + `
proxy:
  https: http://proxy.example:3128`},
	},
	{
		Code:  SecretInUserData,
		Title: "The user data contains a password, token or key",
		Why: "User data is not protected. Any process that can reach the node's metadata service can read it, and so can " +
			"anyone who may describe the instance or the launch template.",
		Remedy: "Fetch the secret at boot from Secrets Manager or Parameter Store, with the node's IAM role. If it has been " +
			"committed or launched, rotate it.",
		SeeAlso: "commands.md#secrets",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
export API_TOKEN=8f14e45fceea167a
/opt/agent/register`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
export API_TOKEN=$(aws secretsmanager get-secret-value --secret-id agent \
  --query SecretString --output text)
/opt/agent/register`},
		},
	},
	{
		Code:  SecretInGolden,
		Title: "A golden file contains a secret",
		Why: "Golden files hold the rendered user data, and are usually committed. A secret in the user data then ends up in " +
			"the repository's history. It is also reported if a value that was masked would be written in the clear.",
		Remedy: "Pass `--mask-secrets` with `--update`, and read the file before you commit it. If the secret is already in git, " +
			"rotate it.",
		SeeAlso: "commands.md#golden",
		Wrong: Example{
			Command: "udgen golden nodes.yaml --dir golden --update",
			YAML: al2023Group + `
userData: |
  #!/bin/bash
  export API_TOKEN=8f14e45fceea167a`,
		},
		Right: Example{
			Command: "udgen golden nodes.yaml --dir golden --update --mask-secrets",
			YAML: al2023Group + `
userData: |
  #!/bin/bash
  export API_TOKEN=8f14e45fceea167a`,
		},
	},
	{
		Code:  KnownAtBoot,
		Title: "A value is known only when the node boots",
		Why: "The user data computes a value on the node, from a variable or a command, or leaves it to the bootstrap to look " +
			"up. `inspect` shows it as `(unknown)`, always with this note, and does not check it.\n\n" +
			"It is an error if `(unknown)` is still in the input of `render`, where it would reach the node as plain text.",
		Remedy: "Nothing, in `inspect`. Elsewhere, write the value in its place, or read it from the metadata service with " +
			"`metadataLabels`.",
		Wrong: Example{YAML: al2023Group + `
labels:
  lifecycle: (unknown)`},
		Right: Example{YAML: al2023Group + `
metadataLabels:
  lifecycle: instance-life-cycle`},
		NotesAreQuiet: true,
	},
}
