#!/bin/bash
set -e
/etc/eks/bootstrap.sh prod --kubelet-extra-args '--node-labels=distribution=ubuntu'
