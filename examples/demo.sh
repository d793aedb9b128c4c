#!/usr/bin/env bash
# Profiles an example that this machine can run: first with a bottleneck, then without. Takes the build or bundle folder.
set -euo pipefail
folder=$1

program=$folder/examples/cuda_pipeline
if ! { [[ -x $program ]] && "$program" --steps 1 &>/dev/null; }; then
  program=$folder/examples/opencl_pipeline
  echo "No CUDA here, so this is the OpenCL example. Without a GPU, it runs on the CPU through PoCL."
  "$program" --steps 1 >/dev/null # fills the driver's cache of compiled kernels
fi

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}
show "$folder/bin/warpglass" run -o "$folder/demo-slow.warp" -- "$program" --plant host-stall
show "$folder/bin/warpglass" run -o "$folder/demo-fixed.warp" -- "$program"
printf '\nFor more bottlenecks to plant: %s --help\n' "$program"
