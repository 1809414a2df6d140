#!/bin/bash
set -e
/etc/eks/bootstrap.sh {{ udgen.cluster.name }} --dns-cluster-ip {{ udgen.cluster.dns }} --kubelet-extra-args {{ udgen.kubeletArgs }}
