#!/usr/bin/env bash
# Takes an example from its file to instances and back, against a local moto.
# make demo puts udgen and moto on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

port=$(moto-python -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
unset "${!AWS_@}"
export AWS_ENDPOINT_URL=http://127.0.0.1:$port AWS_EC2_METADATA_DISABLED=true AWS_REGION=us-east-1
export AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
moto_server -H 127.0.0.1 -p "$port" >/dev/null 2>&1 &
moto=$!
trap 'kill $moto' EXIT
until (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do kill -0 $moto; sleep 0.2; done
read -r image _ _ broken < <(moto-python scripts/seed-moto.py "$AWS_ENDPOINT_URL" | sed -E 's/[a-z]+=//g')

show() {
  printf '\n$ %s\n' "$*" >&2
  "$@"
}
group=(-f examples/al2023/gpu.yaml --ami "$image" --instance-type g4dn.xlarge --security-group nodes)
show udgen create-launch-template "${group[@]}"
show udgen create-launch-template "${group[@]}"
launched=$(show udgen launch "${group[@]}" --label release=2 --count 2 --wait)
echo "$launched"
mapfile -t ids < <(cut -d' ' -f1 <<<"$launched")
show udgen inspect --instance-id "${ids[0]}" --ignore cluster-invalid # moto's CA is no certificate
show udgen list
if show udgen doctor "$broken"; then
  echo "doctor found nothing" >&2
  exit 1
fi
show udgen terminate "${ids[@]}" --yes
show udgen delete-launch-template -f examples/al2023/gpu.yaml --yes
