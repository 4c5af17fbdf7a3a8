#!/bin/bash
# agent.sh ADDRESS COMMAND...: stands in for ssh when cluster.sh's mpirun starts a daemon.
# 10.77.0.N is the network namespace and the host nodeN.
set -eu
host=node${1##*.}
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
