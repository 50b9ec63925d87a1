#!/usr/bin/env bash
# Restarts the daemons of the cluster in HOWDAH_CONF_DIR, or those of one kind, one
# at a time, while jobs go on. It stops at the first that does not come back.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"

kinds=${1:-all}
[[ $# -le 1 && $kinds =~ ^(all|jobtrackers|tasktrackers)$ ]] ||
  die "usage: rolling-restart.sh [jobtrackers|tasktrackers], with HOWDAH_CONF_DIR naming the cluster"
# Seconds for jobs to finish with a TaskTracker. What they still have there is redone.
drain_timeout=${HOWDAH_DRAIN_TIMEOUT:-60}
[[ $drain_timeout =~ ^(0|[1-9][0-9]*)$ ]] || die "HOWDAH_DRAIN_TIMEOUT is '$drain_timeout'; want a number of seconds"
locate
daemons=$("$howdah" admin daemons)
jobtrackers=$(sed -n 's/^\(jobtracker-[0-9]*\) .*/\1/p' <<<"$daemons")
tasktrackers=$(sed -n 's/^\(tasktracker-[0-9]*\) .*/\1/p' <<<"$daemons")

await() { "$howdah" admin wait --timeout "${HOWDAH_START_TIMEOUT:-30}s" "$1"; }

restart() {
  local name=$1 host report
  host=$(sed -n "s/^$name //p" <<<"$daemons")
  report=$(control stop "$name" "$host")
  [[ $report != *"is not running" ]] || die "$name was not started by these scripts; restart it by the means that started it"
  echo "$report"
  control start "$name" "$host"
  await "$name"
}

# A JobTracker is stopped only while all the others are up to date.
restart_jobtracker() {
  local name=$1 other
  for other in $jobtrackers; do await "$other"; done
  if [[ $jobtrackers != "$name" && $("$howdah" admin leader) == "$name" ]]; then
    "$howdah" admin transfer-leadership
  fi
  restart "$name"
}

# The TaskTracker that this script has drained, which it must not leave so.
drained=
undrain() {
  [[ -z $drained ]] || "$howdah" admin undrain "$drained" >/dev/null
  drained=
}
trap undrain EXIT

restart_tasktracker() {
  local name=$1 state report
  state=$("$howdah" admin status | awk -v name="$name" '$1 == name && !seen++ { print $3 }')
  if [[ $state == down* ]]; then
    echo "$name is down, and is left so"
    return
  fi
  if ((drain_timeout > 0)) && [[ ! $state =~ drain|decommission ]]; then
    "$howdah" admin drain "$name"
    drained=$name
    report=$("$howdah" admin drain --wait --timeout "${drain_timeout}s" "$name" 2>&1) ||
      echo "${report#howdah: }; that work will be redone"
  fi
  restart "$name"
  undrain
}

if [[ $kinds != tasktrackers ]]; then
  leader=$("$howdah" admin leader)
  for name in $jobtrackers; do
    [[ $name == "$leader" ]] || restart_jobtracker "$name"
  done
  restart_jobtracker "$leader"
fi
if [[ $kinds != jobtrackers ]]; then
  for name in $tasktrackers; do restart_tasktracker "$name"; done
fi
echo "The restart is complete."
