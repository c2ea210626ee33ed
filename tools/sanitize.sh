#!/usr/bin/env bash
# Build the core with sanitizers, beside the ordinary build, and run the engine's tests on it. For GCC on Linux.
#   sanitize.sh address,undefined|thread [PYTEST_ARGUMENT...]
# `make sanitize` prepares the environment and runs both.
set -euo pipefail
cd "$(dirname "$0")/.."

sanitizers=$1
shift
folder=$PWD/build/sanitize-${sanitizers%%,*}

tools/system-packages.sh ccache
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

echo "==> Building with -fsanitize=$sanitizers in $folder"
SKBUILD_BUILD_DIR=$folder/cmake SKBUILD_INSTALL_STRIP=false \
  SKBUILD_CMAKE_DEFINE="POLYREGIONS_SANITIZE=$sanitizers;POLYREGIONS_TESTS=ON" \
  python -m pip install --quiet --no-build-isolation --no-deps --upgrade --target "$folder/site" .

# Python is not instrumented, so the runtime must be loaded first, and libstdc++ with it for C++ exceptions.
library() { ${CXX:-c++} -print-file-name="$1"; }
runtime=$(library "$([ "$sanitizers" = thread ] && echo libtsan.so || echo libasan.so)")

export PYTHONPATH=$folder/site
export ASAN_OPTIONS=detect_leaks=0 # Python keeps its memory at exit
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS="halt_on_error=1 die_after_fork=0"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 # their spin locks are invisible to the thread sanitizer

# The runtimes of older compilers cannot place their shadow memory under wide address randomisation.
launcher=(setarch "$(uname -m)" --addr-no-randomize)
"${launcher[@]}" true 2>/dev/null || launcher=()

# Importing pplpy starts a thread on a stack too small for the thread sanitizer, which rules out the oracle.
tests=(tests/engine tests/questions tests/outputs tests/shapes tests/extremal/test_most_regions.py)
[ "$sanitizers" != thread ] || tests=(tests/engine/test_{threads,invariance,sizes}.py tests/extremal/test_most_regions.py)

# A sanitizer reports on the file descriptor and ends the process, so pytest must not capture that.
"${launcher[@]}" env LD_PRELOAD="$runtime $(library libstdc++.so)" \
  "$(python -c 'import sys; print(sys.executable)')" -m pytest --capture=sys -n auto --dist worksteal \
  -o testpaths="${tests[*]}" "$@"
