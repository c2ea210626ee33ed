#!/usr/bin/env bash
# Install the system packages that are missing, and say which.
#   system-packages.sh build   a C++ compiler, PPL, GMP, and Python's headers and venv module
#   system-packages.sh mpi     an MPI, for the tests of MPI executors
#   system-packages.sh chromium   a browser, for the tests of the explorer
#   system-packages.sh clang aarch64 conda ccache   what portability.sh and sanitize.sh need; any may be named together
set -euo pipefail

python=${PYTHON:-python3}
manager=$(for name in apt-get dnf brew; do command -v $name >/dev/null && echo $name && break; done || true)
packages=()

# need NAME APT_PACKAGES DNF_PACKAGES BREW_PACKAGES
need() {
  local names
  case $manager in
    apt-get) names=$2 ;;
    dnf) names=$3 ;;
    brew) names=$4 ;;
  esac
  if [ -z "${names:-}" ]; then
    echo "Please install $1, and run this again. On Debian the packages are: $2" >&2
    exit 1
  fi
  read -ra names <<<"$names"
  packages+=("${names[@]}")
}

has_header() {
  local prefixes=(-I"${CONDA_PREFIX:-/usr/local}/include" -I/usr/local/include -I/opt/homebrew/include)
  echo "#include <$1>" | ${CXX:-c++} -x c++ -E "${prefixes[@]}" - >/dev/null 2>&1
}

python_can() { "$python" -c "$1" >/dev/null 2>&1; }

has() { command -v "$1" >/dev/null; }

for group in "${@:-}"; do case $group in
  build)
    if python_can "pass" && ! python_can "import sys; assert sys.version_info >= (3, 11)"; then
      echo "polyregions needs Python 3.11 or later, not $("$python" -V). Name another: make PYTHON=python3.12" >&2
      exit 1
    fi
    has_header cstddef || need "a C++20 compiler" g++ gcc-c++ ""
    has_header gmpxx.h || need "GMP, with its C++ headers" libgmp-dev gmp-devel gmp
    has_header ppl.hh || need "the Parma Polyhedra Library, with its headers" libppl-dev ppl-devel ppl
    python_can "import ensurepip" || need "Python, with its venv module" python3-venv python3 python
    python_can "import sysconfig; open(sysconfig.get_path('include') + '/Python.h')" ||
      need "Python's headers" python3-dev python3-devel python
    ;;
  mpi)
    has mpiexec || need "an MPI" openmpi-bin openmpi open-mpi
    ;;
  chromium)
    has chromium || has chromium-browser || need "the browser Chromium" chromium chromium chromium
    ;;
  clang)
    CXX="clang++-16 -stdlib=libc++" has_header cstddef ||
      need "Clang 16 and libc++" "clang-16 libc++-16-dev libc++abi-16-dev" "" ""
    ;;
  aarch64)
    has aarch64-linux-gnu-g++ || need "a cross-compiler for aarch64" g++-aarch64-linux-gnu "" ""
    has qemu-aarch64 || need "QEMU's user-mode emulator" qemu-user "" ""
    ;;
  conda)
    has micromamba || has mamba || has conda || need "micromamba, mamba or conda" micromamba micromamba micromamba
    ;;
  ccache)
    has ccache || need "a compiler cache" ccache ccache ccache
    ;;
  *)
    echo "usage: $0 build|mpi|chromium|clang|aarch64|conda|ccache..." >&2
    exit 2
    ;;
esac; done

[ ${#packages[@]} -gt 0 ] || exit 0
echo "==> Installing system packages with $manager: ${packages[*]}"

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "There is no sudo. Please run this as root, and then try again: $*" >&2
    exit 1
  fi
}

case $manager in
  apt-get)
    as_root sh -c "apt-get update -qq;
      DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends ${packages[*]}"
    ;;
  dnf) as_root dnf install -y "${packages[@]}" ;;
  brew) brew install "${packages[@]}" ;;
esac
