#!/bin/sh
echo "bootstrap.sh is not part of AL2023" >&2
exit 1
