# shellcheck shell=bash
# How the scripts choose their tools and build. docs/install.md describes it for users.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# build/, unless a node of another architecture that shares this checkout has taken it.
build_folder() {
  mkdir -p "$root/build"
  ln -sT "$(uname -m)" "$root/build/.architecture" 2>/dev/null || true
  case $(readlink "$root/build/.architecture") in
  "$(uname -m)" | '') echo "$root/build" ;;
  *) echo "$root/build-$(uname -m)" ;;
  esac
}

# Outside the checkout, because installed programs go on using its libraries.
conda_folder=${XDG_DATA_HOME:-$HOME/.local/share}/nodebench

# `conda` is often only a function of the login shell, which leaves its path in a variable.
conda_program() {
  local name
  for name in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    type -P "$name" && return
  done
  return 1
}

# conda_nvcc VERSION: prints the path of that CUDA's nvcc, from conda-forge. Debian has neither a
# toolkit nor a program that could fetch this one, so without such a program it prints nothing.
conda_nvcc() {
  conda_tool "cuda-$1" nvcc \
    "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-nvtx-dev
}

# conda_tool NAME PROGRAM PACKAGE...: prints the path of PROGRAM in a cached environment of these.
conda_tool() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/nodebench/$1 program
  if [ ! -x "$prefix/bin/$2" ]; then
    program=$(conda_program) || return 0
    "$program" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "${@:3}" >&2 || return
  fi
  echo "$prefix/bin/$2"
}

# Switches to the environment of environment.yml, and creates it the first time.
use_conda() {
  local prefix program
  prefix=$conda_folder/conda-$(uname -m)-$(sha256sum <"$root/environment.yml" | cut -c 1-8)
  mkdir -p "$conda_folder"
  {
    flock 9 || true
    if [ ! -e "$prefix/.complete" ]; then
      program=$(conda_program) || { echo "Found no micromamba, mamba or conda" && exit 1; }
      echo "Creating $prefix from conda-forge"
      rm -rf "$prefix"
      CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$program" env create --quiet --prefix "$prefix" --file "$root/environment.yml"
      touch "$prefix/.complete"
    fi
  } 9>"$prefix.lock" >&2
  # A module's headers and libraries must not mix with these.
  unset CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH
  export PATH=$prefix/bin:$PATH CC=$prefix/bin/gcc CXX=$prefix/bin/g++ MPI_HOME=$prefix \
    CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
}

# prepare FOLDER [ENTRY...]: provides what a build there needs, and the ENTRYs: from the site, else
# by apt, else from conda-forge. A folder that was built with conda stays with it.
prepare() {
  local required=("${build_needs[@]}" "${@:2}") conda=${NODEBENCH_CONDA:-}
  if [[ ! $conda =~ ^[01]?$ ]]; then
    echo "NODEBENCH_CONDA is '$conda', and must be 0, 1 or unset" >&2
    exit 2
  fi
  if [ -z "$conda" ] && grep -qsF "$conda_folder/conda-" "$1/.tools"; then conda=1; fi
  if [ "$conda" != 1 ]; then
    try_apt required "${required[@]}" "${library_needs[@]}"
    if name_missing required "${required[@]}"; then
      provide optional "${optional_needs[@]}"
      return
    fi
    [ "$conda" != 0 ] || exit 1
    echo "Trying conda-forge instead" >&2
  fi
  use_conda
}

# What CMake remembers from the first configure step, whichever modules are loaded later.
tools() {
  type -P "${CXX:-c++}" cmake mpicxx nvcc || true
  echo "${CXX:-}|${CXXFLAGS:-}|${CMAKE_PREFIX_PATH:-}|${PKG_CONFIG_PATH:-}|${MPI_HOME:-}|${CUDACXX:-}"
}

# configure FOLDER [CMAKE-OPTION...]: afresh if the tools have changed.
configure() {
  local folder=$1 fresh=()
  shift
  if [ -e "$folder/.tools" ] && [ "$(tools)" != "$(<"$folder/.tools")" ]; then
    echo "The compiler or the loaded modules have changed: configuring $folder afresh"
    fresh=(--fresh)
  fi
  mkdir -p "$folder"
  tools >"$folder/.tools"
  # Unlike make, Ninja compiles a library while those it needs are still being built.
  if has_program ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake "${fresh[@]}" -S "$root" -B "$folder" --log-level=NOTICE "$@"
}

# compile FOLDER [TARGET...]
compile() {
  local jobs
  jobs=$(env -u OMP_NUM_THREADS nproc)
  # With paths relative to the checkout, one build folder finds another's objects in ccache.
  CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} cmake --build "$1" ${2:+--target "${@:2}"} \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 16 ? jobs : 16))}"
}

# Many tests mostly wait, for a launcher or a time-out. But all of them pin to the first CPUs, so
# more CPUs would not help.
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-4}

# build FOLDER [CMAKE-OPTION...]: both, keeping stdout for results. Tasks that a launcher starts
# together take turns.
build() {
  mkdir -p "$1"
  {
    flock 9 || true # some network file systems have no locks
    configure "$@"
    compile "$1"
  } 9>"$1/.lock" >&2
}
