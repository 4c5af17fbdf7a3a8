#!/bin/bash
# The stencil's plain loops as each compiler and its flags make them, against the SIMD kernels.
# Make the builds first, and submit with their modules loaded:
#
#   CXX=g++ CXXFLAGS=-march=znver4 cmake -S . -B gcc && cmake --build gcc
#   CXX=clang++ CXXFLAGS=-march=znver4 cmake -S . -B clang && cmake --build clang
#   BUILDS="gcc clang" sbatch experiments/compilers.sbatch
#SBATCH --job-name=compilers --nodes=1 --exclusive --mem=0 --time=0:30:00
set -eu
: "${OUT:=compilers-$SLURM_JOB_ID}" "${MIN:=64}" "${MAX:=2048}"
read -ra builds <<<"${BUILDS:?name the build folders, as in BUILDS=\"gcc clang\"}"
read -ra flags <<<"--min $MIN --max $MAX ${FLAGS:-}"
[[ ${FLAGS:-} == *--layout* ]] || flags+=(--layout "ifirst,kfirst") # or a GPU would join
mkdir -p "$OUT"

results=("$OUT/simd.json")
stencil_sweep --benchmark_out="${results[0]}" "${flags[@]}"
for build in "${builds[@]}"; do
  results+=("$OUT/${#results[@]}-$(basename "$build").json")
  "$build/bin/stencil_sweep" --isa compiler --benchmark_out="${results[-1]}" "${flags[@]}"
done

nodebench report "${results[@]}" -o "$OUT/report.html" --title "Compilers and flags"
