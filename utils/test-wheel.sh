#!/usr/bin/env bash
# Installs the wheel of target/wheels, and runs its tests from a folder outside the checkout. Arguments go to pytest.
# The libraries that it is tested with take 7 GB in target/wheel-venv, most of it PyTorch's.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/target/wheel-venv
tests=$root/bindings/python/tests
wheel=("$root"/target/wheels/*.whl)
(($(stat -c %s "${wheel[@]}") < 100000000)) || { echo "error: the wheel has 100 MB or more" >&2; exit 1; }

uv=("$root/target/venv/bin/uv" --quiet --no-cache)
[[ -x $venv/bin/python ]] || "${uv[@]}" venv --clear --python "$root/target/venv/bin/python" "$venv"
"${uv[@]}" pip install --python "$venv" --reinstall-package hat -r "$tests/requirements.txt" "${wheel[@]}"

HAT_BIN=$(realpath "${HAT_BIN:-$root/target/release}")
export HAT_BIN PYTHONDONTWRITEBYTECODE=1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$root/utils/amd-emulator/run.sh" gfx942 "$venv/bin/pytest" -q -rfEs -p no:cacheprovider "$tests" "$@"
