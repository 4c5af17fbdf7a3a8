#!/bin/bash
# MPI's transports against each other, within a node and between two. The settings are Open MPI's;
# for MPICH and its kin, set FI_PROVIDER or UCX_TLS instead.
#SBATCH --job-name=transports --nodes=2 --exclusive --mem=0 --time=0:30:00
set -eu
: "${OUT:=transports-$SLURM_JOB_ID}" "${MAX:=4MiB}" "${TRANSPORTS:=default ucx ofi ob1 tcp}"
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
read -ra flags <<<"${FLAGS:-}"
mkdir -p "$OUT"

declare -A settings=(
  [default]=""
  [ucx]="OMPI_MCA_pml=ucx"
  [ofi]="OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi"
  [ob1]="OMPI_MCA_pml=ob1"
  [tcp]="OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp"
)

results=()
for transport in $TRANSPORTS; do
  read -ra variables <<<"${settings[$transport]?is not a transport of this script}"
  if env "${variables[@]}" srun -n $((2 * SLURM_JOB_NUM_NODES)) --ntasks-per-node=2 -c 1 \
    --hint=nomultithread --kill-on-bad-exit \
    mpi_bench --max "$MAX" --benchmark_filter='^mpi/(latency|bandwidth|allreduce)/' \
    --benchmark_out="$OUT/$transport.json" "${flags[@]}"; then
    results+=("$OUT/$transport.json")
  else
    echo "The transport $transport does not work here, and is left out." >&2
  fi
done

nodebench report "${results[@]}" -o "$OUT/report.html" --title "MPI transports"
