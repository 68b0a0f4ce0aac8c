#!/usr/bin/env bash
# Builds the operator package with the CANN toolkit. Arguments go to CMake, as in: ./build.sh -Dvendor_name=mine
set -euo pipefail
cd "$(dirname "$0")"
toolkit="${ASCEND_HOME_PATH:?is not set: source the set_env.sh of your CANN toolkit first}"
chips="ascend910b"

# The toolkit copies the kernels only once into a build folder, so a second build there would package stale ones.
rm -rf build_out
mkdir build_out

project=.
older="$toolkit/tools/op_project_templates/ascendc/customize"
if [[ -f "$older/cmake/func.cmake" && ! -f "$toolkit/lib64/cmake/asc-config.cmake" ]]; then
    # Before CANN 9.0 a project carries the toolkit's build files. Put our sources into a copy of them.
    project=build_out/project
    cp -RL "$older" "$project"
    chmod -R u+w "$project"
    tar -c --exclude CMakeLists.txt op_host op_kernel | tar -x -C "$project"
fi

cmake -S "$project" -B build_out -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PWD/build_out" \
    -DASCEND_CANN_PACKAGE_PATH="$toolkit" -DASCEND_COMPUTE_UNIT="$chips" \
    -DENABLE_BINARY_PACKAGE=True -DENABLE_SOURCE_PACKAGE=True "$@"
cmake --build build_out --target binary -j "$(nproc)"
cmake --build build_out --target package
echo "The installer is the .run file in $PWD/build_out"
