#!/usr/bin/env bash
# Stops the cluster in HOWDAH_CONF_DIR, and returns once its processes are gone.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

[[ $# -eq 0 ]] || die "usage: stop-mapred.sh, with HOWDAH_CONF_DIR naming the cluster"
locate

status=0
daemons=$("$howdah" admin daemons) || status=1
stop_all "$daemons" || status=1

# The configuration may have been changed or broken since the start, so whatever
# still runs here is stopped too.
strays=
for pid_file in "$run_dir"/*.pid; do
  name=$(basename "$pid_file" .pid)
  if running_pid "$name" >/dev/null; then
    strays+="$name localhost"$'\n'
  fi
done
stop_all "$strays" || status=1
exit "$status"
