#!/usr/bin/env bash
# Sends the settings in HOWDAH_CONF_DIR to the cluster's hosts, or to those named.
# Each also gets the new keys of its own daemons, which then leave this directory.
set -euo pipefail
# shellcheck source=scripts/howdah-functions.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/howdah-functions.sh"
shopt -s nullglob

# receive HOST DIR unpacks standard input into DIR, a whole file at a time, since
# a running daemon may read any of them.
receive() {
  local host=$1 dir=$2 kind file
  umask 022 # users' tasks run below it
  mkdir -p "$dir" 2>/dev/null || true
  [[ -d $dir && -w $dir ]] || die "$host: $(id -un) cannot write $dir; make it for that account"
  cd "$dir"
  kind=$(stat -f -c %T . 2>/dev/null) || kind=
  case $kind in
    nfs* | cifs | smb* | ceph | lustre | gpfs | afs | v9fs | fuse | tmpfs | ramfs)
      die "$host: $dir is on $kind, and state and keys need this host's own disk; change howdah.host.dir" ;;
  esac
  [[ -f keys/authority.crt || -z $(echo *) || $(echo *) == lost+found ]] ||
    die "$host: $dir is not empty, and is not howdah's; change howdah.host.dir"

  incoming=$(mktemp -d "$PWD/.incoming.XXXXXX")
  trap 'rm -rf "$incoming"' EXIT
  tar -xopf - -C "$incoming"
  [[ ! -f keys/authority.crt ]] || cmp -s {.,"$incoming"}/keys/authority.crt ||
    die "$host: $dir belongs to another cluster; remove it there, or change howdah.host.dir"
  mkdir -p keys
  chmod 700 keys
  mv -f "$incoming"/keys/* keys/
  rmdir "$incoming/keys"
  for file in *.xml; do
    [[ -e $incoming/$file ]] || rm "$file"
  done
  mv -f "$incoming"/* .
  sync keys keys/* 2>/dev/null || sync # the sender now deletes its copies
}

# Site files and other text are settings. A key, a keytab or a backup that was saved
# beside them is not for the hosts.
is_setting() {
  [[ $1 != *.xml && $1 != */workers ]] || return 0
  [[ -f $1 ]] && ! grep -q 'PRIVATE KEY-----' "$1" || return 1
  # grep takes UTF-16, and an empty file, for no text.
  grep -qI '' "$1" || [[ $(od -An -N2 -tx1 "$1" | tr -d ' ') =~ ^(fffe|feff)?$ ]]
}

# pack PARCEL KEY... fills a directory with the settings and those keys.
pack() {
  local parcel=$1 file
  shift
  mkdir "$parcel/keys"
  for file in "$HOWDAH_CONF_DIR"/*; do
    if is_setting "$file"; then
      cp -p "$file" "$parcel"
    fi
  done
  cp -p "$HOWDAH_CONF_DIR/keys/authority.crt" "$@" "$parcel/keys"
}

push() {
  local host=$1 keys=("$HOWDAH_CONF_DIR/hosts/$1"/keys/*)
  local receiver=("$scripts/push-conf.sh" --receive "$host" "$host_dir")
  is_this_host "$host" || receiver=(on_host "$host" "${receiver[@]}")
  parcel=$(mktemp -d)
  trap 'rm -rf "$parcel"' EXIT
  # Not before a ||, where a copy could fail unnoticed. The host deletes the settings that it is not sent.
  pack "$parcel" ${keys[@]+"${keys[@]}"}
  (cd "$parcel" && tar -cf - ./*) | "${receiver[@]}" || case $? in
    127) die "$host has no howdah in $scripts; install it there at the same path" ;;
    *) die "$host did not get the configuration" ;;
  esac
  rm -f ${keys[@]+"${keys[@]}"}
  rmdir "$HOWDAH_CONF_DIR/hosts/$host"/{keys,} 2>/dev/null || true
  echo "$host has the configuration"
}

if [[ ${1-} == --receive && $# -eq 3 ]]; then
  receive "$2" "$3"
  exit
fi
[[ ${1-} != -* ]] || die "usage: push-conf.sh [HOST...], with HOWDAH_CONF_DIR naming the cluster"
locate
hosts=$("$howdah" admin daemons | cut -d' ' -f2 | sort -u)
[[ $host_dir != "$HOWDAH_CONF_DIR" ]] ||
  die "the daemons read $HOWDAH_CONF_DIR itself, so there is nothing to send; run this in the directory that \`howdah init --host-dir\` made"
for host; do
  grep -qxF -- "$host" <<<"$hosts" || die "no daemon is configured on $host; \`howdah admin daemons\` lists them"
done
(($# == 0)) || hosts=$*

pids=() status=0
for host in $hosts; do
  push "$host" &
  pids+=($!)
done
for pid in "${pids[@]}"; do
  wait "$pid" || status=1
done
exit "$status"
