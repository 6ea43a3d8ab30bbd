#!/usr/bin/env bash
# Finds or installs what the build and the tests need.
#
#   utils/setup.sh llvm        LLVM 22 with MLIR, and a C++ compiler
#   utils/setup.sh python      target/venv, with the packages of utils/requirements.txt
#   utils/setup.sh aarch64     QEMU, a linker and Rust's library for AArch64, on an x86-64 host
#   utils/setup.sh prefix      prints where LLVM 22 is
#   utils/setup.sh variables   prints the variables through which cargo finds it
#
# LLVM_PREFIX names an LLVM 22 that the search would miss. Only apt is used to install.
set -euo pipefail
cd "$(dirname "$0")/.."

debian_prefix=/usr/lib/llvm-22
llvm_packages=(libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools libpolly-22-dev libclang-22-dev clang-22 lld-22)
system_packages=(g++ libzstd-dev zlib1g-dev libxml2-dev libffi-dev libz3-dev)

fail() {
  printf 'error: %s\n' "$1" >&2
  printf '  %s\n' "${@:2}" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Installs Debian packages, or fails where that is not possible.
install() {
  has apt-get || return 1
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if [[ $EUID != 0 ]]; then
    has sudo || return 1
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing $*" >&2
  # One unreachable source makes the update fail, though the others may have what we need.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# Prints those of the packages that Debian's database does not have as installed.
missing_packages() {
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
  done
}

is_llvm_22() {
  [[ $("$1/bin/llvm-config" --version 2>/dev/null) == 22.* && -x $1/bin/mlir-tblgen ]] &&
    [[ -f $("$1/bin/llvm-config" --includedir)/mlir-c/IR.h ]]
}

prefix() {
  if [[ -n ${LLVM_PREFIX:-} ]]; then
    is_llvm_22 "$LLVM_PREFIX" && echo "$LLVM_PREFIX"
    return
  fi
  local candidates=("${MLIR_SYS_220_PREFIX:-}" "${LLVM_SYS_221_PREFIX:-}") config candidate
  while read -r config; do
    candidates+=("$("$config" --prefix 2>/dev/null || true)")
  done < <(type -aP llvm-config llvm-config-22)
  candidates+=("$debian_prefix" "${CONDA_PREFIX:-}" /usr/lib{,64}/llvm{22,/22} /usr/local /usr/local/llvm* /opt/llvm*)
  for candidate in "${candidates[@]}"; do
    if [[ -n $candidate ]] && is_llvm_22 "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

llvm() {
  has cargo || fail "cargo is not on PATH" "Install Rust 1.95 or later, for example with rustup."
  local found wanted missing
  found=$(prefix) || true
  if [[ -z $found && -n ${LLVM_PREFIX:-} ]]; then
    fail "LLVM_PREFIX=$LLVM_PREFIX is not LLVM 22 with MLIR" \
      "It needs bin/llvm-config, bin/mlir-tblgen and MLIR's headers and libraries."
  fi
  if [[ -z $found || $found == "$debian_prefix" ]]; then
    wanted=("${llvm_packages[@]}" "${system_packages[@]}")
  else
    # Another LLVM is used as it is, with the libraries that its owner chose.
    has c++ && return
    wanted=(g++)
  fi
  mapfile -t missing < <(missing_packages "${wanted[@]}")
  ((${#missing[@]} == 0)) || install "${missing[@]}" ||
    fail "cannot install LLVM 22 and a C++ compiler here" \
      "On Debian 12, run as root: apt-get install ${missing[*]}" \
      "Elsewhere, install a C++ compiler and LLVM 22 with MLIR, libclang, lld and FileCheck," \
      "and set LLVM_PREFIX to the folder that holds bin/llvm-config."
}

python() {
  local venv=target/venv
  cmp -s utils/requirements.txt $venv/requirements.txt && $venv/bin/python -c '' 2>/dev/null && return
  local usable='import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'
  python3 -c "$usable" 2>/dev/null || { install python3 python3-venv && python3 -c "$usable"; } ||
    fail "the tests need Python 3.11 or later" "On Debian 12, run as root: apt-get install python3 python3-venv"
  echo "Installing the tests' Python packages in $venv" >&2
  python3 -m venv --clear $venv
  local pip=("$venv/bin/pip" install --quiet --disable-pip-version-check)
  "${pip[@]}" -r <(grep -v ^nvidia utils/requirements.txt)
  "${pip[@]}" --no-deps -r <(grep ^nvidia utils/requirements.txt)
  cp utils/requirements.txt $venv/
}

# Debian's rustc, with its library for both machines. It is unpacked here, since installing it would replace the user's.
unpack_rustc() {
  local folder=$1 state
  state=$(mktemp -d)
  mkdir -p "$state/lists/partial"
  local apt=(apt-get -qq -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)"
    -o APT::Architectures::=amd64 -o APT::Architectures::=arm64)
  echo "Unpacking Debian's rustc for AArch64 in $folder" >&2
  "${apt[@]}" update >&2 || true
  (
    cd "$state" && "${apt[@]}" download rustc-web libstd-rust-web-dev{,:arm64} &&
      "${apt[@]}" download "$(dpkg-deb -f libstd-*_amd64.deb Depends | cut -d' ' -f1)" &&
      for package in *.deb; do dpkg-deb -x "$package" root || exit; done
  ) && mkdir -p "$(dirname "$folder")" && mv "$state/root" "$folder"
  local status=$?
  rm -rf "$state"
  return $status
}

aarch64() {
  [[ $(uname -m) == x86_64 ]] || return 0
  { has qemu-aarch64 && has aarch64-linux-gnu-gcc; } || install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross ||
    fail "cannot install QEMU and a linker for AArch64 here" "Put qemu-aarch64 and aarch64-linux-gnu-gcc on PATH."
  [[ -d $(rustc --print target-libdir --target aarch64-unknown-linux-gnu) || -d target/aarch64/rustc ]] ||
    { has apt-get && unpack_rustc target/aarch64/rustc; } ||
    fail "cannot install Rust's library for AArch64 here" "Run: rustup target add aarch64-unknown-linux-gnu"
}

variables() {
  local found
  found=$(prefix) || return 0
  # .cargo/config.toml names Debian's prefix, and a change in the variables would rebuild the bindings.
  [[ $found == "$debian_prefix" && -z ${MLIR_SYS_220_PREFIX:-}${LLVM_SYS_221_PREFIX:-}${TABLEGEN_220_PREFIX:-} ]] && return
  printf '%s=%q ' MLIR_SYS_220_PREFIX "$found" TABLEGEN_220_PREFIX "$found" LLVM_SYS_221_PREFIX "$found"
  if [[ -z ${LIBCLANG_PATH:-} ]] && compgen -G "$found/lib/libclang.so*" >/dev/null; then
    printf 'LIBCLANG_PATH=%q' "$found/lib"
  fi
}

case ${1:-} in
llvm | python | aarch64 | prefix | variables) "$1" ;;
*)
  echo "usage: $0 llvm|python|aarch64|prefix|variables" >&2
  exit 2
  ;;
esac
