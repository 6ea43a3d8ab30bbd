#!/usr/bin/env bash
# Runs the execution tests on a machine without the toolchain, such as a rented one with a GPU.
#
#   utils/portable-tests.sh pack [FOLDER]   here: packs FOLDER/hat (target/release/hat) and the test tools in .carry/
#   utils/portable-tests.sh test [ARGS]     there: unpacks them and runs the tests that use the GPU, 16 at a time
#   utils/portable-tests.sh unpack          there: only unpacks, and prints the folder that holds `hat`
#
# Copy the checkout with .carry/. The other machine needs the same processor architecture, a C library that is no
# older, and Python 3.11 or later with NumPy. ARGS go to lit: `--filter 'on cpu$'` runs the CPU's tests instead.
set -euo pipefail
cd "$(dirname "$0")/.."

pack() {
  local binaries=${1:-target/release} llvm stage=target/portable-stage
  utils/setup.sh python
  llvm=$(utils/setup.sh prefix)/bin
  rm -rf $stage
  mkdir -p $stage/{bin,lib,python} .carry
  "$llvm/llvm-strip" -o $stage/bin/hat "$binaries/hat"
  cp "$llvm"/{FileCheck,not,split-file} $stage/bin
  # The shared libraries that a plain Linux system may lack.
  ldd $stage/bin/* | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so/ { print $3 }' | sort -u |
    xargs -r cp -L -t $stage/lib
  cp -r target/venv/lib/python*/site-packages/lit $stage/python
  tar -C $stage --exclude __pycache__ -c . | xz -T2 -1 >.carry/tools.tar.xz
  rm -rf $stage
  du -h .carry/tools.tar.xz
}

unpack() {
  local folder=$PWD/target/portable
  if ! cmp -s <(cksum .carry/tools.tar.xz) "$folder/checksum"; then
    rm -rf "$folder"
    mkdir -p "$folder"
    python3 -W ignore -m tarfile --extract .carry/tools.tar.xz "$folder"
    cksum .carry/tools.tar.xz >"$folder/checksum"
  fi
  echo "$folder/bin"
}

run_tests() {
  HAT_BIN=$(unpack)
  export HAT_BIN PYTHONPATH=$HAT_BIN/../python LD_LIBRARY_PATH=$HAT_BIN/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  "$HAT_BIN/hat" devices
  local log=target/portable/tests.log status=0
  python3 test/support/run_suite.py -j16 --max-time 480 --filter 'on cuda$|/cuda' "$@" >$log 2>&1 || status=$?
  # The end of each failure, then lit's list and the counts.
  awk '/^\*+ TEST .* FAILED/ { print; failed = 1; n = 0; next }
       failed && /^\*+$/ { for (i = n > 4 ? n - 4 : 0; i < n; i++) print "  " lines[i]; failed = 0 }
       failed && /[Ee]rror|exit status|panicked|[Tt]imeout/ { lines[n++] = substr($0, 1, 240) }' $log
  sed -n '/^[A-Z][a-zA-Z ]* Tests (/,/^Testing Time/{/^Testing Time/!p}' $log
  grep '^Testing Time' $log || tail -n 20 $log
  echo "The whole output is in $log"
  tail -n 2 $log | grep -E '^[0-9]+ '
  # A run in which everything was skipped has shown nothing.
  if tail -n 1 $log | grep -q '^0 passed'; then status=1; fi
  return $status
}

case ${1:-} in
pack | unpack) "$@" ;;
test) run_tests "${@:2}" ;;
*)
  echo "usage: $0 pack [FOLDER] | test [LIT ARGUMENTS] | unpack" >&2
  exit 2
  ;;
esac
