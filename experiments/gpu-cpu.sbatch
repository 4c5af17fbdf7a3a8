#!/bin/bash
# The stencil on a node's CPUs, on one of its GPUs, and on all of them.
#SBATCH --job-name=gpu-cpu --nodes=1 --exclusive --mem=0 --gpus-per-node=4 --time=0:30:00
set -eu
: "${OUT:=gpu-cpu-$SLURM_JOB_ID}" "${MIN:=128}" "${MAX:=4096}" "${GPUS:=$SLURM_GPUS_ON_NODE}"
: "${CORES:=$(($(sinfo -hn "$SLURMD_NODENAME" -o '%X*%Y')))}"
read -ra flags <<<"--min $MIN --max $MAX ${FLAGS:-}"
mkdir -p "$OUT"

results=("$OUT/cpus.json" "$OUT/gpus-1.json")
stencil_sweep --layout ifirst,kfirst --benchmark_out="${results[0]}" "${flags[@]}"
stencil_sweep --layout gpu --benchmark_out="${results[1]}" "${flags[@]}"
if ((GPUS > 1)); then
  results+=("$OUT/gpus-$GPUS.json")
  # Every rank sees every GPU, and takes the nearest free one.
  srun -N 1 -n "$GPUS" -c $((CORES / GPUS)) --hint=nomultithread \
    stencil_sweep --layout gpu --benchmark_out="${results[2]}" "${flags[@]}"
fi

nodebench report "${results[@]}" -o "$OUT/report.html" --title "GPUs against CPUs"
