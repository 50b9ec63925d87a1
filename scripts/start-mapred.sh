#!/usr/bin/env bash
# Starts those daemons of the cluster in HOWDAH_CONF_DIR that are not running,
# and returns once it is ready for jobs. If that fails, it stops what it started.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

[[ $# -eq 0 ]] || die "usage: start-mapred.sh, with HOWDAH_CONF_DIR naming the cluster"
locate
daemons=$("$howdah" admin daemons)

# Prints "NAME HOST" for each daemon that this script started.
started() {
  local name host
  while read -r name host; do
    if [[ $'\n'$report == *$'\n'"$name started "* ]]; then echo "$name $host"; fi
  done <<<"$daemons"
}

none_died_here() {
  local name host
  while read -r name host; do
    if is_this_host "$host"; then running_pid "$name" >/dev/null || return; fi
  done <<<"$(started)"
}

# Waits for the cluster, but not for a daemon that is seen to be dead.
await_ready() {
  local waiter polls=0
  "$howdah" admin wait --timeout "${HOWDAH_START_TIMEOUT:-30}s" &
  waiter=$!
  while kill -0 "$waiter"; do
    if ((++polls % 25 == 0)) && ! none_died_here; then
      kill -KILL "$waiter"
      break
    fi
    sleep 0.02
  done 2>/dev/null
  wait "$waiter" 2>/dev/null # or bash would announce the kill
}

if report=$(control_all start jobtracker "$daemons" && control_all start tasktracker "$daemons") && await_ready; then
  sort -t- -k1,1 -k2,2n <<<"$report"
  echo "The cluster is ready."
else
  stop_all "$(started)" | while read -r name outcome; do
    if [[ $outcome == "is not running" ]]; then
      echo "howdah: $(obituary "$name" "$(sed -n "s/^$name //p" <<<"$daemons")")" >&2
    fi
  done
  exit 1
fi
