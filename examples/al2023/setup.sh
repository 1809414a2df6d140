#!/bin/bash
set -euo pipefail
echo 'fs.inotify.max_user_instances = 1024' > /etc/sysctl.d/90-inotify.conf
sysctl --system
