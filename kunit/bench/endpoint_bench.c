// SPDX-License-Identifier: GPL-2.0
/* Endpoints, which mainline lacks. Run by endpoint.sh, which makes the device to describe. */

#include <linux/module.h>
#include <rdma/rdma_endpoint.h>

#include "bench.h"

#define ROUNDS	100

static void count_values(const struct rdma_endpoint *local)
{
	struct rdma_endpoint peer, other = *local;
	enum rdma_endpoint_fault fault;
	char text[RDMA_MATCH_LEN];
	u8 wire[RDMA_ENDPOINT_LEN];
	struct rdma_match match;

	bench("encode", ROUNDS, WARN_ON(rdma_endpoint_encode(local, wire, &fault)));
	bench("decode", ROUNDS, WARN_ON(rdma_endpoint_decode(&peer, wire, sizeof(wire), &fault)));
	/* The length alone condemns it, so nothing past the first byte is read. */
	bench("oversized", ROUNDS, WARN_ON(!rdma_endpoint_decode(&peer, wire, SZ_1G, &fault)));
	bench("fault_text", ROUNDS, bench_use(rdma_endpoint_fault_text(fault)));
	bench("dgid", ROUNDS, WARN_ON(!rdma_endpoint_dgid(&peer, &local->gid)));

	bench("match", ROUNDS, WARN_ON(!rdma_endpoint_match(local, &peer, &match)));
	bench("match_text", ROUNDS, rdma_match_text(&match, text, sizeof(text)));

	other.protocol = RDMA_PROTO_ROCE_V1;
	other.protocols = RDMA_PROTOS_ROCE;
	other.gid.raw[0] = 0x20;
	other.pkey = 1;
	peer.alt_gid = (union ib_gid){};
	bench("mismatch", ROUNDS, WARN_ON(rdma_endpoint_match(&other, &peer, &match)));
	bench("mismatch_text", ROUNDS, rdma_match_text(&match, text, sizeof(text)));
}

static int __init endpoint_bench_init(void)
{
	struct rdma_route_query query = { .net = &init_net };
	struct rdma_route_result route;
	struct rdma_endpoint local;
	int err = rdma_route_get(&query, &route);

	if (err)
		return err;

	bench("describe", 10, WARN_ON(rdma_endpoint_describe(&local, route.sgid_attr, 0)));
	rdma_route_put(&route);
	count_values(&local);
	return 0;
}
module_init(endpoint_bench_init);

static void __exit endpoint_bench_exit(void)
{
}
module_exit(endpoint_bench_exit);

MODULE_DESCRIPTION("Instruction counts of describing, encoding and matching endpoints");
MODULE_LICENSE("GPL");
