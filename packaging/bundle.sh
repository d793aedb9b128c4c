#!/usr/bin/env bash
# Leaves BUILD/bundle: a self-contained installation, with the examples and gpu-check.
set -euo pipefail
build=$1
bundle=$build/bundle
source=$(dirname "$0")/..

rm -rf "$bundle"
cmake --install "$build" --prefix "$bundle" --strip >/dev/null
mkdir "$bundle"/{examples,share/gpu_check}
install "$source"/examples/*.py "$source/examples/demo.sh" "$build"/examples/*_pipeline "$bundle/examples"
cp "$source"/packaging/gpu_check/*.py "$source"/bench/{table,*_peers}.py "$bundle/share/gpu_check"
install --strip "$build"/bench/{libcupti_floor.so,chart_speed,transform_speed} "$bundle/share/gpu_check"
install "$source/packaging/gpu-check" "$bundle"
cmake --install "$build" --prefix "$bundle" --component third_party >/dev/null
echo "Left $bundle ($(du -sm "$bundle" | cut -f1) MB)"
