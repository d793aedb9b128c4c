#!/usr/bin/env bash
# Gathers BUILD/bundle: the product, the examples and gpu-check, with every library that they need but glibc.
set -euo pipefail
build=$1
bundle=$build/bundle
source=$(dirname "$0")/..

# Copies what a program loads into a folder, and points both at that folder.
take_libraries() {
  local program=$1 folder=$2 library
  mkdir -p "$folder"
  for library in $(ldd "$program" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }'); do
    cp --dereference "$library" "$folder"
    patchelf --set-rpath "\$ORIGIN" "$folder/${library##*/}"
    take_licence "$library"
  done
  patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to "$(dirname "$program")" "$folder")" "$program"
}

take_licence() {
  local package
  package=$(dpkg-query --search "*-linux-gnu/$(basename "$(realpath "$1")")" 2>/dev/null | head -n 1 | cut -d: -f1) || return 0
  cp "/usr/share/doc/$package/copyright" "$bundle/share/licences/$package" 2>/dev/null || true
}

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib/warpglass,examples,share/licences}
install --strip "$build/bin/warpglass" "$bundle/bin"
install --strip "$build"/lib/warpglass/*.so "$bundle/lib/warpglass"
take_libraries "$bundle/bin/warpglass" "$bundle/lib"
take_licence libiberty.a

cp "$source"/examples/*.py "$source/examples/demo.sh" "$bundle/examples"
for example in "$build"/examples/*_pipeline; do
  install "$example" "$bundle/examples"
  take_libraries "$bundle/examples/${example##*/}" "$bundle/examples/lib"
done

mkdir "$bundle/share/gpu_check"
cp "$source"/packaging/gpu_check/*.py "$source/bench/table.py" "$bundle/share/gpu_check"
install --strip "$build/bench/libcupti_floor.so" "$bundle/share/gpu_check"
install "$source/packaging/gpu-check" "$bundle"
cp -r "$source"/packaging/{grafana,prometheus,systemd} "$bundle/share"
cp "$source/LICENSE" "$bundle"
echo "Left $bundle ($(du -sm "$bundle" | cut -f1) MB)"
