#!/usr/bin/env bash
# Leaves the packages in build-release/packages. Run it within the conda environment of environment.yml.
set -euo pipefail
cd "$(dirname "$0")/.."
packages=build-release/packages

rm -rf "$packages"
cmake --preset release
cmake --build build-release --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
cpack --config build-release/CPackConfig.cmake
rm -r "$packages/_CPack_Packages"
python3 -B packaging/wheel/backend.py build-release "$packages" >/dev/null
du -h "$packages"/*
