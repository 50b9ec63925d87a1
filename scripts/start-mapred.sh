#!/usr/bin/env bash
# Starts those daemons of the cluster in HOWDAH_CONF_DIR that are not running,
# and returns once it is ready for jobs. If that fails, it stops what it started.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

[[ $# -eq 0 ]] || die "usage: start-mapred.sh, with HOWDAH_CONF_DIR naming the cluster"
locate
daemons=$("$howdah" admin daemons)

if report=$(control_all start jobtracker "$daemons" && control_all start tasktracker "$daemons") &&
  "$howdah" admin wait --timeout "${HOWDAH_START_TIMEOUT:-30}s"; then
  sort -t- -k1,1 -k2,2n <<<"$report"
  echo "The cluster is ready."
else
  stop_all "$(while read -r name host; do
    if [[ $'\n'$report == *$'\n'"$name started "* ]]; then echo "$name $host"; fi
  done <<<"$daemons")" >/dev/null
  exit 1
fi
