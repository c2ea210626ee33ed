#!/usr/bin/env bash
# Build and test as other machines would. For Debian and its relatives on x86-64.
#   portability.sh libcxx|aarch64|newest|oldest [PYTEST_ARGUMENT...]
# `make portability` prepares the environment and runs all four. Each keeps its files in build/portability.
set -euo pipefail
cd "$(dirname "$0")/.."

leg=${1:-}
shift || true
folder=$PWD/build/portability/$leg
packages() { tools/system-packages.sh "$@"; }

# Through the cache, two Pythons share every object file but that of the bindings.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_DIR=${CCACHE_DIR:-$PWD/build/portability/ccache}
export CCACHE_NOHASHDIR=1
export OMP_NUM_THREADS=1 PYTHONPATH=$folder/site

# build PYTHON [CMAKE_DEFINITION...] installs the package in $folder/site.
build() {
  local python=$1 definitions=(POLYREGIONS_WERROR=ON POLYREGIONS_TESTS=ON "${@:2}")
  echo "==> Compiling polyregions in $folder"
  SKBUILD_BUILD_DIR=$folder/cmake "$python" -m pip install --quiet --no-build-isolation --no-deps --upgrade \
    --target "$folder/site" "${definitions[@]/#/--config-settings=cmake.define.}" .
}

# run_tests PYTHON 'DEFAULT_PATHS' [PYTEST_ARGUMENT...]. Paths among the arguments replace the default ones.
run_tests() { "$1" -m pytest -n auto --dist worksteal -o testpaths="$2" "${@:3}"; }

libcxx() {
  packages clang ccache
  CXX=clang++-16 CXXFLAGS=-stdlib=libc++ build python
  # Debian's PPL is built on libstdc++, and its linear programs hold containers that libc++ lays out otherwise.
  run_tests python "tests/engine tests/questions" --ignore tests/engine/test_reference.py "$@"
}

# Unpacks Debian's Python, PPL and pplpy for Arm into $root, and leaves this system's packages as they are.
unpack_arm_system() {
  echo "==> Unpacking Debian's arm64 packages, and wheels for Arm, in $root"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" -o Debug::NoLocking=1)
  mkdir -p "$folder"/apt/{lists,archives}/partial "$root"
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends python3 libpython3-dev libppl-dev libgmp-dev python3-ppl
  rm -f "$folder"/apt/archives/libc6-dev_*.deb # the cross-compiler has its own, and the two must not mix
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  python -m pip install --quiet --upgrade --target "$folder/wheels" --only-binary :all: \
    --python-version "$("$folder/python" -c 'import platform; print(platform.python_version())')" \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 fasteners numpy tqdm hypothesis pytest pytest-xdist
  touch "$root/complete"
}

aarch64() {
  packages aarch64 ccache
  local root=$folder/root
  mkdir -p "$folder"
  # Python takes this script for its own executable, so the processes that tests start are emulated too.
  cat >"$folder/python" <<END
#!/bin/sh
PYTHONHOME="$root/usr" exec qemu-aarch64 -L "$root" -0 "\$0" "$root/usr/bin/python3" "\$@"
END
  chmod +x "$folder/python"
  [ -f "$root/complete" ] || unpack_arm_system

  echo "==> Cross-compiling polyregions in $folder"
  cmake -S . -B "$folder/cmake" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DPOLYREGIONS_WERROR=ON \
    -DPOLYREGIONS_PYTHON=ON -DPOLYREGIONS_TESTS=ON \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    -DCMAKE_CXX_FLAGS="-Wno-psabi -idirafter $root/usr/include -idirafter $root/usr/include/aarch64-linux-gnu" \
    -DCMAKE_FIND_ROOT_PATH="$root" \
    -DPython_EXECUTABLE="$folder/python" -DPython_INCLUDE_DIR="$(echo "$root"/usr/include/python3.*)" \
    -DPYBIND11_USE_CROSSCOMPILING=OFF -Dpybind11_DIR="$(python -m pybind11 --cmakedir)" \
    -DCMAKE_LIBRARY_ARCHITECTURE=aarch64-linux-gnu
  cmake --build "$folder/cmake" --target _core -- --quiet
  rm -rf "$folder/site"
  mkdir "$folder/site"
  cp -r python/polyregions "$folder/site"
  rm -f "$folder"/site/polyregions/*.so
  cmake --install "$folder/cmake" --prefix "$folder/site"
  PYTHONPATH=$PYTHONPATH:$folder/wheels run_tests "$folder/python" \
    "$(echo tests/engine/test_{agreement,near_degeneracy,error_bounds,simplex_proofs}.py)" "$@"
}

# on_conda_python latest|oldest PYTHON_VERSION TORCH_VERSION [PYTEST_ARGUMENT...]
# Python and PyTorch come from conda-forge, since PyPI's build of PyTorch brings gigabytes of CUDA.
on_conda_python() {
  packages conda ccache mpi chromium
  local python=$folder/env/bin/python specifications=("python=$2" "pytorch=$3=cpu_generic*" pip)
  if [ ! -x "$python" ]; then
    echo "==> Installing ${specifications[*]} from conda-forge in $folder/env"
    "$(type -P micromamba mamba conda | head -1)" create --quiet --yes --prefix "$folder/env" \
      --override-channels --channel conda-forge "${specifications[@]}"
  fi
  echo "==> Installing the $1 versions of the other requirements there"
  python tools/requirements.py "$1" >"$folder/requirements.txt"
  "$python" -m pip install --quiet --requirement "$folder/requirements.txt"
  "$python" -m pip install --quiet --no-deps mlxtend==0.25.0
  build "$python"
  PATH=$folder/env/bin:$folder/site/bin:$PATH run_tests "$python" tests "${@:4}"
}

case $leg in
  libcxx | aarch64) "$leg" "$@" ;;
  newest) on_conda_python latest 3.13 '*' "$@" ;;
  oldest) # old libraries call what the latest versions of their own dependencies deprecate
    on_conda_python oldest "$(python tools/requirements.py python)" "$(python tools/requirements.py torch)" \
      -W ignore::DeprecationWarning "$@"
    ;;
  *)
    echo "usage: $0 libcxx|aarch64|newest|oldest [PYTEST_ARGUMENT...]" >&2
    exit 2
    ;;
esac
