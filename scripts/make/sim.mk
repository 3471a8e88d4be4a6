# SPDX-License-Identifier: GPL-2.0
# Programs that run on the simulated fabric.

build/tool/sim-verbs: TOOL_LIBRARIES += libibverbs
build/tool/sim-mads: TOOL_LIBRARIES += libibmad libibumad

# Others' programs, rdma-core's tests, stock ULPs and 64 hosts.
SIM_PEERS_KERNEL ?= stock-6.12
sim-peer = scripts/guest.sh -n -c 1 -m 2048 -t 7200 -k $(SIM_PEERS_KERNEL)

.PHONY: test-sim-peers

test-peers: test-sim-peers
test-sim-peers:
	@scripts/install-deps.sh $(GUEST_PACKAGES) peers sim-peers ulps
	@scripts/build.sh $(SIM_PEERS_KERNEL)
	@mkdir -p build/sim-peers
	@mpicc -O2 -Wall -Werror -o build/sim-peers/allreduce tools/testing/sim-peers/allreduce.c
	@for script in tools/testing/sim-peers/*.sh; do $(sim-peer) $$script || exit; done
	@$(sim-peer) tools/testing/scenarios/sim-switches.sh 64
