#!/usr/bin/env bash
# Starts, stops or reports on one daemon of the cluster in HOWDAH_CONF_DIR, over
# ssh if it belongs on another host. --here acts on this host whatever the
# configuration says. status exits 3 if the daemon is not running.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

host=
if [[ ${1-} == --here ]]; then
  host=localhost
  shift
fi
[[ $# -eq 2 && $1 =~ ^(start|stop|status)$ && $2 =~ ^(job|task)tracker-[0-9]+$ ]] ||
  die "usage: howdah-daemon.sh [--here] start|stop|status NAME, where NAME is like jobtracker-1 or tasktracker-2"
action=$1 name=$2
locate
pid=$(running_pid "$name") || pid=

if [[ -z $host ]]; then
  if daemons=$("$howdah" admin daemons 2>&1); then
    host=$(sed -n "s/^$name //p" <<<"$daemons")
    trouble="no daemon is called $name; \`howdah admin daemons\` lists them"
  else
    trouble=${daemons#howdah: }
  fi
  # One that runs here can be stopped even if the configuration has lost it.
  [[ -n $host || -n $pid ]] || die "$trouble"
fi
control "$action" "$name" "${host:-localhost}"
if [[ $action == stop && -n $pid ]]; then
  await_reaping "$pid"
fi
