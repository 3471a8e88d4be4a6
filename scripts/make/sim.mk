# SPDX-License-Identifier: GPL-2.0
# Programs that run on the simulated fabric.

build/tool/sim-verbs: TOOL_LIBRARIES += libibverbs
