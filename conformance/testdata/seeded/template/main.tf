variable "name" {}
variable "cluster" {}
variable "group" {}

locals {
  labels = join(",", [for key, value in var.group.labels : "${key}=${value}"])
  taints = join(",", formatlist("%s=%s:NoSchedule", var.group.taints[*].key, var.group.taints[*].value))
  flags  = compact(["--node-labels=${local.labels}", local.taints == "" ? "" : "--register-with-taints=${local.taints}"])

  script = templatefile("${path.module}/script.tftpl", merge(var.group, { cluster = var.cluster, flags = local.flags }))

  node_config = yamlencode({
    apiVersion = "node.eks.aws/v1alpha1"
    kind       = "NodeConfig"
    spec = merge(var.group.bootstraps ? { cluster = var.cluster } : {}, {
      kubelet = {
        flags  = local.flags
        config = { for key, value in { maxPods = var.group.max_pods } : key => value if value != null }
      }
    })
  })

  toml = <<-EOT
    [settings.kubernetes]
    %{~if var.group.bootstraps~}
    cluster-name = "${var.cluster.name}"
    api-server = "${var.cluster.apiServerEndpoint}"
    cluster-certificate = "${var.cluster.certificateAuthority}"
    cluster-dns-ip = "${cidrhost(var.cluster.cidr, 10)}"
    %{~endif~}
    max-pods = ${coalesce(var.group.max_pods, 29)}

    [settings.kubernetes.node-labels]
    %{~for key, value in var.group.labels~}
    ${jsonencode(key)} = ${format("%q", value)}
    %{~endfor~}
  EOT

  parts = {
    archive = [{ content_type = "text/x-shellscript", content = local.script, filename = "${var.name}.sh" }]
    nodeadm = [
      { content_type = "application/node.eks.aws", content = local.node_config },
      { content_type = "text/x-shellscript", content = "#!/bin/bash\n${var.group.script}" },
    ]
  }

  plain   = var.group.format == "toml" ? local.toml : local.script
  encoded = var.group.gzip ? base64gzip(local.plain) : base64encode(local.plain)
}

data "cloudinit_config" "this" {
  count = contains(keys(local.parts), var.group.format) ? 1 : 0
  gzip  = var.group.gzip

  dynamic "part" {
    for_each = local.parts[var.group.format]

    content {
      content      = part.value.content
      content_type = part.value.content_type
      filename     = lookup(part.value, "filename", null)
    }
  }
}

resource "aws_launch_template" "this" {
  name      = "nodes-${var.name}-${substr(md5(local.plain), 0, 8)}"
  image_id  = var.group.has_image ? "ami-0123456789abcdef0" : null
  user_data = try(data.cloudinit_config.this[0].rendered, local.encoded)

  tag_specifications {
    resource_type = "instance"
    tags          = { "kubernetes.io/cluster/${var.cluster.name}" = "owned" }
  }

  dynamic "metadata_options" {
    for_each = var.group.hop_limit[*]

    content {
      http_endpoint               = "enabled"
      http_tokens                 = "required"
      http_put_response_hop_limit = metadata_options.value
    }
  }
}

output "name" {
  value = aws_launch_template.this.name
}
