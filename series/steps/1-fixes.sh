# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fixes that stand alone.

srpt=drivers/infiniband/ulp/srpt/ib_srpt.c

edit above $srpt srpt_add_one <<'END'
static bool srpt_has_ib_port(struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port)
		if (rdma_port_get_link_layer(device, port) == IB_LINK_LAYER_INFINIBAND)
			return true;
	return false;
}
END
rules_of ulp/srp/srp.cocci listen_by_gid | sed 's/^+.*/+ srpt_has_ib_port(device)/' | rules $srpt
commit <<'END'
RDMA/srpt: Listen for IB CM logins if any port is InfiniBand

The IB CM listener belongs to the device and serves all of its ports, but
it is only created if port 1 has the InfiniBand link layer. An mlx4 device
may have Ethernet on port 1 and InfiniBand on port 2. Every login by GID
on port 2 is then rejected.

Look at every port.
END

rules_of ulp/srp/srp.cocci port_without_gid | rules $srpt
edit before $srpt 'rdma_query_gid\(' <<'END'
	/* A RoCE port has no GID until it has a netdev. That event brings us back. */
END
commit <<'END'
RDMA/srpt: Keep a device that has a port without a GID

A RoCE port has an empty GID table until it has a netdev. In that state
rdma_query_gid() fails in srpt_refresh_port(), and srpt_add_one() gives up
the whole device with "MAD registration failed". The device's other ports
cannot be used as targets until the module is reloaded.

Leave such a port unnamed for now. IB_EVENT_GID_CHANGE refreshes it once
it has a GID.
END

rules_of ulp/9p/9p.cocci retry_sends | rules net/9p/trans_rdma.c
commit <<'END'
9p/trans_rdma: Retry a send that is not acknowledged

The transport connects with a retry count of 0, which the server's QP
inherits. One lost packet then puts a QP in the error state, and as the
transport never reconnects, the mount is dead. On rxe that takes no loss:
its timer is not stopped by an acknowledgment, and may expire during a
later send.

Ask for the most retries, as NVMe-oF and iSER do.
END

edit redefine drivers/infiniband/hw/ocrdma/ocrdma_verbs.h ocrdma_query_protocol </dev/null
edit redefine include/rdma/ib_verbs.h rdma_protocol_type </dev/null
commit <<'END'
RDMA: Remove the unused enum rdma_protocol_type

Its only user is a prototype in ocrdma, of a function that does not exist.
Remove both, so that neither is mistaken for the protocol enum and the
query_protocol() operation that follow.
END
