#!/usr/bin/env bash
# dist.sh BINARIES [FOLDER]: packs the binaries, the C library, the examples and the manual into an archive in FOLDER (dist).
# LLVM is linked in, so the archive needs none, except that the hip target calls ld.lld.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
binaries=$1
folder=${2:-$root/dist}
name=hat-$("$binaries/hat" --version | cut -d' ' -f2)-$(uname -m)-linux
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/$name"/{bin,examples} "$folder"
for source in "$root"/drivers/src/bin/*; do
  tool=$(basename "$source" .rs)
  strip -o "$stage/$name/bin/$tool" "$binaries/$tool"
done
install -D -m 644 "$root/bindings/c/include/hat.h" "$stage/$name/include/hat.h"
install -D -s "$binaries/libhat_c.so" "$stage/$name/lib/libhat_c.so"
cp -r "$root"/{README.md,LICENSE,docs} "$stage/$name"
install -D -m 644 "$root/test/README.md" "$stage/$name/test/README.md"
find "$root/examples" -maxdepth 1 \( -name '*.mlir' -o -name '*.wsl' \) -exec cp -t "$stage/$name/examples" {} +

if ldd "$stage/$name"/bin/* | grep -E 'lib(LLVM|MLIR)' >&2; then
  echo "error: the binaries load LLVM at run time; build against an LLVM with static libraries" >&2
  exit 1
fi
tar -C "$stage" --owner=0 --group=0 -c "$name" | gzip "${HAT_GZIP_LEVEL:--6}" >"$stage/archive"
mv "$stage/archive" "$folder/$name.tar.gz"
echo "$folder/$name.tar.gz"
