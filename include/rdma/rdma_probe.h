/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_PROBE_H
#define RDMA_PROBE_H

#include <rdma/rdma_route.h>

/**
 * DOC: Probes
 *
 * Linux answers a management Get that nothing on the host takes, from QP1 and by the
 * protocol that it came by. rdma_route_probe() sends one by each of a port's protocols,
 * and so learns which of them reach the peer.
 *
 * Silence proves nothing, as not every system answers. Only an answer on one protocol
 * counts against another.
 */

/**
 * enum rdma_probe_cause - what a probe found
 * @RDMA_PROBE_OK: the peer answers on the route's protocol
 * @RDMA_PROBE_NO_HOST: the next hop does not answer ARP or neighbour discovery
 * @RDMA_PROBE_NO_PATH: the subnet manager gives no path to the peer in this partition
 * @RDMA_PROBE_SILENT: the peer answers on no protocol
 * @RDMA_PROBE_MISMATCH: it answers, but not on the route's protocol
 */
enum rdma_probe_cause {
	RDMA_PROBE_OK,
	RDMA_PROBE_NO_HOST,
	RDMA_PROBE_NO_PATH,
	RDMA_PROBE_SILENT,
	RDMA_PROBE_MISMATCH,
};

/**
 * struct rdma_probe_result - the protocols that reach a peer
 * @cause: the verdict
 * @protocol: the route's protocol
 * @asked: BIT() of each protocol that the peer was asked by
 * @answers: those of them on which it answered
 */
struct rdma_probe_result {
	enum rdma_probe_cause cause;
	enum rdma_protocol protocol;
	u32 asked;
	u32 answers;
};

/* Room for any verdict. */
#define RDMA_PROBE_TEXT_LEN	128

int rdma_route_probe(const struct rdma_route_query *query, const struct rdma_route_result *route,
		     struct rdma_probe_result *result);
const char *rdma_probe_text(const struct rdma_probe_result *result, char *buf, size_t size);
const char *rdma_probe_cause_name(enum rdma_probe_cause cause);

bool rdma_port_fallback(const struct ib_device *device, u32 port);
int rdma_set_port_fallback(const struct ib_device *device, u32 port, bool on,
			   const struct cred *cred);

#endif /* RDMA_PROBE_H */
