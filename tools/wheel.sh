#!/usr/bin/env bash
# Build a Linux wheel that carries PPL and GMP, put it in wheelhouse/, and try it away from the checkout.
# `make wheel` prepares the environment and runs this.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The build folder remembers its options, and `make test` shares it.
SKBUILD_BUILD_DIR=build/release SKBUILD_CMAKE_DEFINE=POLYREGIONS_TESTS=OFF \
  python -m pip wheel --quiet --no-build-isolation --no-deps -w "$scratch/plain" .
auditwheel repair -w "$scratch/repaired" "$scratch"/plain/*.whl

cd "$scratch"
python -m venv trial
trial/bin/python -m pip install --quiet repaired/*.whl
trial/bin/python -I "$root/tools/check_wheel.py"

mkdir -p "$root/wheelhouse"
cp repaired/*.whl "$root/wheelhouse"
echo "==> Wrote wheelhouse/$(basename repaired/*.whl)"
