#!/bin/bash
# Characterise one node.
#SBATCH --job-name=node --nodes=1 --exclusive --mem=0 --time=4:00:00
set -eu
: "${OUT:=node-$SLURM_JOB_ID}" "${PRESET:=standard}"
read -ra flags <<<"${FLAGS:-}"
mkdir -p "$OUT"

# Without srun, so that it can start MPI ranks of its own. A failed case still gets its report.
status=0
nodebench run --preset "$PRESET" --out "$OUT/node.json" --label "$SLURMD_NODENAME" "${flags[@]}" ||
  status=$?

nodebench report "$OUT/node.json" -o "$OUT/report.html"
exit "$status"
