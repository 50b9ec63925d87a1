#!/usr/bin/env bash
# Installs the benchmark's peers into DIR: install.sh DIR.
# Spark brings Hadoop's jars with it.
set -euo pipefail
dir=${1:?usage: install.sh DIR}

if ! command -v micromamba >/dev/null; then
  echo "the peers are installed with micromamba, which is not on PATH; install it first" >&2
  exit 1
fi
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
micromamba create --quiet --yes --prefix "$dir/env" --channel conda-forge \
  python=3.11 pyspark=4.1.2 python-duckdb=1.5.1 openjdk=17
"$dir/env/bin/javac" -proc:none -cp "$dir/env/lib/python3.11/site-packages/pyspark/jars/*" \
  -d "$dir/classes" "$(dirname "$0")"/*.java
