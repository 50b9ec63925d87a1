#!/usr/bin/env bash
# Stops the cluster in HOWDAH_CONF_DIR, and returns once its processes are gone.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

[[ $# -eq 0 ]] || die "usage: stop-mapred.sh, with HOWDAH_CONF_DIR naming the cluster"
locate

status=0
daemons=$("$howdah" admin daemons) || status=1

# The configuration may have been changed or broken since the start, so what
# runs here is stopped whether or not it is listed.
pids=()
for pid_file in "$run_dir"/*.pid; do
  name=$(basename "$pid_file" .pid)
  if pid=$(running_pid "$name"); then
    pids+=("$pid")
    grep -q "^$name " <<<"$daemons" || daemons+=$'\n'"$name localhost"
  fi
done

stop_all "$daemons" || status=1
await_reaping ${pids[@]+"${pids[@]}"}
exit "$status"
