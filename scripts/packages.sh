# shellcheck shell=bash
# shellcheck disable=SC2034 # the lists are read by the scripts that source this file
# What the scripts need, by Debian's and Ubuntu's package names, and how it is installed.

# Each entry is PACKAGE=PROBE. A probe finds the thing however it was installed, modules included.
build_needs=(
  "g++=has_program ${CXX:-c++}" "cmake=has_program cmake" "make=has_program make"
  "pkg-config=has_program pkg-config"
  "libhwloc-dev=has_library hwloc" "libnuma-dev=has_library numa" "libhwy-dev=has_library libhwy"
  "libbenchmark-dev=has_library benchmark" "libfmt-dev=has_library fmt"
  "libcli11-dev=has_library CLI11" "nlohmann-json3-dev=has_library nlohmann_json"
)
# The build works without these, and leaves out what needs them.
optional_needs=("libopenmpi-dev=has_program mpicxx" "openmpi-bin=has_program mpirun")
test_needs=(
  "libgtest-dev=has_library gtest" "libgmock-dev=has_library gmock"
  "librapidcheck-dev=has_header rapidcheck.h"
  "python3-pytest=has_python pytest" "python3-jsonschema=has_python jsonschema"
)
# Tests that lack these skip visibly.
optional_test_needs=(
  "numactl=has_program numactl" "python3-scipy=has_python scipy"
  "libbenchmark-tools=test -f /usr/share/benchmark/compare.py"
)

has_program() { command -v "$1"; }
has_library() { pkg-config --exists "$1"; }
has_header() { echo "#include <$1>" | "${CXX:-c++}" -E -x c++ -; }
has_python() { "$(test_python)" -c "import $1"; }

# The Python on PATH if it can run the tests, else the one that apt installs for.
test_python() {
  if python3 -c 'import pytest, jsonschema' 2>/dev/null; then
    command -v python3
  else
    echo /usr/bin/python3
  fi
}

# apt_install PACKAGE...: fails unless apt and root are to be had.
apt_install() {
  local as_root=(env)
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    # Asking a user without rights for a password would only log an incident.
    sudo -n true 2>/dev/null || { [ -t 0 ] && id -nG | grep -qwE 'sudo|wheel|admin'; } || return 1
    as_root=(sudo env)
  fi
  echo "Installing $*" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true # one broken source need not stop the rest
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" >&2
}

# provide required|optional ENTRY...: installs what is missing, or names it.
provide() {
  local kind=$1 entry probe missing=()
  shift
  for entry in "$@"; do
    read -ra probe <<<"${entry#*=}"
    "${probe[@]}" >/dev/null 2>&1 || missing+=("${entry%%=*}")
  done
  if [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"; then return 0; fi
  echo "Missing ($kind), and apt could not install them here: ${missing[*]}" >&2
  echo "Load modules that provide them, or ask for: apt-get install ${missing[*]}" >&2
  [ "$kind" = optional ]
}

# build FOLDER [CMAKE-OPTION...]: configures and builds, keeping stdout for results. Tasks that a
# launcher starts together take turns.
build() {
  local folder=$1 jobs
  shift
  jobs=$(env -u OMP_NUM_THREADS nproc)
  mkdir -p "$folder"
  {
    flock 9 || true # some network file systems have no locks
    cmake -S "$(dirname "${BASH_SOURCE[0]}")/.." -B "$folder" --log-level=NOTICE "$@"
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 16 ? jobs : 16))}"
  } 9>"$folder/.lock" >&2
}
