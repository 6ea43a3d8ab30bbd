#!/usr/bin/env bash
# copy-libraries.sh FOLDER BINARY...: copies the shared libraries that the binaries need and that a plain Linux
# system may lack.
set -euo pipefail
mkdir -p "$1"
ldd "${@:2}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so/ { print $3 }' | sort -u |
  xargs -r cp -L -t "$1"
