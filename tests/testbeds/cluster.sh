#!/bin/bash
# cluster.sh MPIRUN-ARGUMENTS...: Open MPI's mpirun over hosts node1, node2, ... that are network
# namespaces of this machine, reach nothing but each other and vanish on exit. Needs root.
#
#   HOSTS=2             how many hosts
#   SLOTS=1             ranks on each; SLOTS="3 1" gives each host its own number
#   RATE=200mbit        limits what each host sends
#   SLOW_HOST=3         this host sends at SLOW_RATE (default 20mbit) instead
#   DELAY_MS=2          delays the traffic to and from the last host; try it apart from RATE
#   LIMIT=40            seconds until mpirun is ended
#
# The hosts share their CPUs, so give the program `--pin none` and small messages.
set -eu
[ -n "${IN_CLUSTER:-}" ] || IN_CLUSTER=1 exec unshare --net --mount "$0" "$@"

here=$(dirname "$(realpath "$0")")
hosts=${HOSTS:-2}
read -ra slots <<<"${SLOTS:-1}"
mkdir -p /run/netns
mount -t tmpfs none /run/netns
TMPDIR=$(mktemp -d)
export TMPDIR
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null || true; wait; rm -rf "$TMPDIR"' EXIT

# A delay line in user space from bridge 1 to a new bridge 2, since many kernels lack netem.
add_delayed_bridge() {
  ip link add br2 up type bridge
  for i in 1 2; do
    ip tuntap add "tap$i" mode tap
    ip link set "tap$i" master "br$i" up
  done
  mkfifo "$TMPDIR/stdin"
  exec 9<>"$TMPDIR/stdin" # never reaches its end, at which both daemons would quit
  vde_switch --hub --tap tap1 --sock "$TMPDIR/switch" <&9 >"$TMPDIR/switch.log" 2>&1 &
  daemons=($!)
  for _ in $(seq 50); do
    [ -S "$TMPDIR/switch/ctl" ] && break
    sleep 0.1
  done
  wirefilter -v "$TMPDIR/switch:tap://tap2" -d "$DELAY_MS" <&9 >"$TMPDIR/delay.log" 2>&1 &
  daemons=($! "${daemons[@]}")
  sleep 1
}

add_host() {
  local number=$1 bridge=br1 rate=${RATE:-}
  local host=node$number
  if [ -n "${DELAY_MS:-}" ] && [ "$number" = "$hosts" ]; then bridge=br2; fi
  if [ "$number" = "${SLOW_HOST:-}" ]; then rate=${SLOW_RATE:-20mbit}; fi
  ip netns add "$host"
  ip link add "v$number" type veth peer name eth0 netns "$host"
  ip link set "v$number" master "$bridge" up
  ip -n "$host" addr add "10.77.0.$number/24" dev eth0
  ip -n "$host" link set eth0 up
  ip -n "$host" link set lo up
  [ -z "$rate" ] || tc -n "$host" qdisc add dev eth0 root tbf rate "$rate" burst 64kb latency 100ms
}

ip link add br1 up type bridge
[ -z "${DELAY_MS:-}" ] || add_delayed_bridge
host_list=
for number in $(seq "$hosts"); do
  add_host "$number"
  host_list+=${host_list:+,}10.77.0.$number:${slots[number - 1]:-${slots[0]}}
done

ip netns exec node1 unshare --uts sh -c 'hostname node1; exec "$@"' - \
  timeout -k 2 "${LIMIT:-40}" mpirun --allow-run-as-root --bind-to none -H "$host_list" \
  --mca plm_rsh_agent "$here/agent.sh" --mca plm_rsh_no_tree_spawn 1 --mca routed direct \
  --mca pml ob1 --mca btl self,vader,tcp --mca mpi_yield_when_idle 1 \
  --mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0 "$@"
