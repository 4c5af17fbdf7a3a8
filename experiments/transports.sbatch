#!/bin/bash
# MPI's transports against each other, within a node and between two. It takes those that the
# loaded Open MPI has; for MPICH and its kin, set FI_PROVIDER or UCX_TLS instead.
#SBATCH --job-name=transports --nodes=2 --exclusive --mem=0 --time=0:30:00
set -eu
: "${OUT:=transports-$SLURM_JOB_ID}" "${MAX:=4MiB}"
read -ra flags <<<"${FLAGS:-}"
mkdir -p "$OUT"

declare -A settings=(
  [default]=""
  [ucx]="OMPI_MCA_pml=ucx"
  [ofi]="OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi"
  [ob1]="OMPI_MCA_pml=ob1"
  [btl-ofi]="OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,ofi"
  [btl-uct]="OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,uct"
  [tcp]="OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp"
)
if [ -z "${TRANSPORTS:-}" ]; then
  TRANSPORTS=default
  components=$(ompi_info --parsable 2>/dev/null) || true
  for pair in ucx=pml:ucx ofi=mtl:ofi ob1=pml:ob1 btl-ofi=btl:ofi btl-uct=btl:uct tcp=btl:tcp; do
    [[ $components != *"mca:${pair#*=}:"* ]] || TRANSPORTS+=" ${pair%=*}"
  done
fi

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
