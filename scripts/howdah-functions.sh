# shellcheck shell=bash
# What the other scripts share.
# It keeps to bash 3.2, which is what macOS has.

# Seconds between SIGTERM and SIGKILL.
stop_timeout=${HOWDAH_STOP_TIMEOUT:-30}

die() {
  printf 'howdah: %s\n' "$*" >&2
  exit 1
}

# Sets scripts, howdah, HOWDAH_CONF_DIR, host_dir and run_dir, all as absolute paths.
locate() {
  local dir=${HOWDAH_CONF_DIR:-${HADOOP_CONF_DIR:-}}
  unset CDPATH
  [[ -n $dir ]] || die "no cluster is configured; set HOWDAH_CONF_DIR to a directory that \`howdah init\` made"
  HOWDAH_CONF_DIR=$(cd -- "$dir" 2>/dev/null && pwd) ||
    die "cannot enter the configuration directory $dir; correct HOWDAH_CONF_DIR, make one with \`howdah init\`, or send it with push-conf.sh"
  export HOWDAH_CONF_DIR
  [[ $stop_timeout =~ ^[1-9][0-9]*$ ]] || die "HOWDAH_STOP_TIMEOUT is '$stop_timeout'; want a number of seconds"
  locate_howdah

  # The daemons' own directory. They can be stopped even if the settings cannot be read.
  host_dir=$("$howdah" admin setting howdah.host.dir 2>/dev/null) || true
  host_dir=${host_dir:-$HOWDAH_CONF_DIR}
  # A daemon is recognised by its pid file's path, so that has one spelling.
  run_dir=$(cd "$host_dir" 2>/dev/null && pwd -P || echo "$host_dir")/run
}

locate_howdah() {
  scripts=$(dirname "${BASH_SOURCE[0]}")
  for howdah in "$scripts/howdah" "$(dirname "$scripts")/bin/howdah" "$(type -P howdah)"; do
    if [[ -f $howdah && -x $howdah ]]; then
      [[ $howdah == /* ]] || howdah=$PWD/$howdah
      return
    fi
  done
  die "cannot find the howdah binary beside $scripts or on PATH; run make"
}

# Prints the command line of process $1: nothing if it is gone or a zombie.
command_line() {
  if [[ -e /proc/self/cmdline ]]; then
    tr '\0' ' ' <"/proc/$1/cmdline"
  else
    ps -ww -o args= -p "$1"
  fi 2>/dev/null
}

# Succeeds if process $2 is this cluster's daemon $1. Pids are reused, so a pid
# file alone proves nothing.
is_daemon() {
  [[ $(command_line "$2") == *" --pid-file $run_dir/$1.pid "* ]]
}

# Linux drops a command line a moment before the last thread gives up the port.
is_exiting() {
  [[ -z $(command_line "$1") ]] && grep -qs '^State:[[:space:]][RSD]' "/proc/$1"/task/*/status
}

# Waits up to $1 seconds for the rest of the arguments, a command, to fail.
wait_while() {
  local deadline=$((SECONDS + $1))
  shift
  while "$@"; do
    ((SECONDS <= deadline)) || return 1
    sleep 0.02
  done
}

# Prints the pid of daemon $1, or fails if it does not run on this host.
running_pid() {
  local pid
  pid=$(cat "$run_dir/$1.pid" 2>/dev/null) && [[ $pid =~ ^[0-9]+$ ]] || return 1
  if ! is_daemon "$1" "$pid"; then
    wait_while 1 is_exiting "$pid" || true
    return 1
  fi
  echo "$pid"
}

# Gives init a moment to reap stopped daemons, which ps would still list. In a
# container it may never do so.
await_reaping() {
  # kill succeeds as long as any one of them exists.
  (($# == 0)) || wait_while 2 kill -0 "$@" 2>/dev/null || true
}

# Becomes the command $@, out of reach of the terminal, and holding no
# descriptor above 3: a caller may be waiting for one of its pipes to close.
detach() {
  local fd
  for fd in /dev/fd/*; do
    fd=${fd##*/}
    if [[ $fd =~ ^[0-9]+$ ]] && ((fd > 3)); then
      eval "exec $fd>&-"
    fi
  done
  cd "$host_dir" || exit
  export HOWDAH_CONF_DIR=$host_dir
  if type -P setsid >/dev/null; then
    exec setsid "$@"
  fi
  set -m # a process group of its own
  nohup "$@" &
}

# obituary NAME HOST says why a daemon ended by itself, which is the last thing that it logs.
obituary() {
  local log=$host_dir/logs/$1.log words
  local reader=(tail -n 1 "$log")
  is_this_host "$2" || reader=(on_host "$2" "${reader[@]}")
  words=$("${reader[@]}" </dev/null) || true
  echo "$1 died just after starting; $log ends: ${words#howdah: }"
}

start_here() {
  local name=$1 log=$host_dir/logs/$1.log pid verdict
  if pid=$(running_pid "$name"); then
    echo "$name is already running (pid $pid)"
    return
  fi
  [[ -d $host_dir ]] || die "$name has no configuration in $host_dir; run push-conf.sh first"
  verdict=$({ mkdir -p "$run_dir" "${log%/*}" && (umask 077 && : >>"$log"); } 2>&1) ||
    die "$name cannot keep its log and pid file: ${verdict%%$'\n'*}"
  # This returns when the daemon closes descriptor 3: it has started, or died.
  verdict=$(
    exec 3>&1 </dev/null >>"$log" 2>&1
    detach "$howdah" "${name%-*}" --pid-file "$run_dir/$name.pid" --ready-fd 3 "$name" &
  )
  if [[ $verdict != ready ]]; then
    die "${verdict:-$name died while starting; see $log}"
  fi
  pid=$(running_pid "$name") || die "$(obituary "$name" localhost)"
  echo "$name started (pid $pid)"
}

stop_here() {
  local name=$1 pid outcome=stopped
  if pid=$(running_pid "$name"); then
    # SIGCONT lets a suspended daemon see the SIGTERM.
    { kill -TERM "$pid" && kill -CONT "$pid"; } 2>/dev/null || ! is_daemon "$name" "$pid" ||
      die "cannot signal $name (pid $pid); stop it as the user who started it"
    if ! wait_while "$stop_timeout" is_daemon "$name" "$pid"; then
      outcome="was killed, having not stopped within $stop_timeout s"
      kill -KILL "$pid" 2>/dev/null || true
      wait_while "$stop_timeout" is_daemon "$name" "$pid" ||
        die "$name (pid $pid) outlives SIGKILL; it may be waiting for a disk"
    fi
    wait_while "$stop_timeout" is_exiting "$pid" || true
  else
    outcome="is not running"
  fi
  rm -f "$run_dir/$name.pid"
  echo "$name $outcome"
}

status_here() {
  local pid
  if pid=$(running_pid "$1"); then
    echo "$1 is running (pid $pid)"
  else
    echo "$1 is not running"
    return 3 # as an init script does
  fi
}

is_this_host() {
  case $1 in
    localhost | 127.0.0.1 | ::1 | "$HOSTNAME" | "${HOSTNAME%%.*}") ;;
    *) return 1 ;;
  esac
}

# Prints its arguments quoted for the POSIX shell at the far end of ssh.
quoted() {
  local word quote="'\\''"
  for word; do
    printf "'%s' " "${word//\'/$quote}"
  done
}

# on_host HOST COMMAND... runs a command over ssh.
on_host() {
  local host=$1 options
  shift
  read -r -a options <<<"${HOWDAH_SSH_OPTS--o BatchMode=yes -o ConnectTimeout=10}"
  # shellcheck disable=SC2029 # the command is meant to be expanded here
  ssh ${options[@]+"${options[@]}"} "$host" "$(quoted "$@")"
}

# control start|stop|status NAME HOST
control() {
  local action=$1 name=$2 host=$3
  if is_this_host "$host"; then
    "${action}_here" "$name"
  else
    on_host "$host" env "HOWDAH_CONF_DIR=$host_dir" "HOWDAH_STOP_TIMEOUT=$stop_timeout" \
      "$scripts/howdah-daemon.sh" --here "$action" "$name" </dev/null
  fi
}

# control_all ACTION KIND DAEMONS acts at once on every daemon of one kind.
# DAEMONS has a "NAME HOST" on each line.
control_all() {
  local name host pid pids='' status=0
  while read -r name host; do
    if [[ $name == "$2"-* ]]; then
      control "$1" "$name" "$host" &
      pids+=" $!"
    fi
  done <<<"$3"
  for pid in $pids; do
    wait "$pid" || status=1
  done
  return "$status"
}

# Stops the daemons in $1, TaskTrackers first, so that they can take their leave.
stop_all() {
  local status=0
  control_all stop tasktracker "$1" || status=1
  control_all stop jobtracker "$1" || status=1
  return "$status"
}
