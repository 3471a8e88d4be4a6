#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run rdma-caps for an RDMA device's event.
# The device's name comes in the environment, where nothing parses it.

command=restore
[ "${RDMA_CAPS_EVENT-}" != default ] || command=sync
exec "${0%/lib/rdma-caps/*}/bin/rdma-caps" "$command" -- "${DEVPATH##*/}"
