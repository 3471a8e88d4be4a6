// SPDX-License-Identifier: GPL-2.0
/* Reading completions. Run by wc.sh, which gives an rxe device 192.0.2.1. */

#include <linux/irq_poll.h>
#include <linux/module.h>
#include <rdma/rdma_route.h>

#include "bench.h"
#include "fixtures/datagram.h"
#include "fixtures/fake_device.h"

#define ROUNDS		1000
#define ANY_FABRIC	(RDMA_WC_SRC_ADDR | RDMA_WC_SRC_QP | RDMA_WC_PATH | RDMA_WC_PKEY_INDEX)

/* What a ULP's completion handler has at hand. */
struct ulp {
	struct ib_device *device;
	u32 port;
	struct rdma_wc_reader reader;
};

static struct ulp ib, opa, roce, rxe;
static struct datagram datagram;
static struct rdma_ud_path path;
static struct rdma_wc_addr destination;
static enum ib_gid_type gid_type;
static const char *context;

/* The first half of ib_init_ah_attr_from_wc(), after the checks that the readers make. */
static __always_inline int mainline_source(const struct ulp *ulp, const struct ib_wc *wc,
					   const union rdma_network_hdr *hdr,
					   enum rdma_network_type *type)
{
	if (unlikely(wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV ||
		     wc->qp->qp_type != IB_QPT_GSI))
		return -EIO;

	if (rdma_cap_eth_ah(ulp->device, ulp->port)) {
		*type = mainline_type(wc, hdr);
		gid_type = ib_network_to_gid_type(*type);
	} else {
		*type = RDMA_NETWORK_IB;
		path.src.lid = wc->slid;
		if (!(wc->wc_flags & IB_WC_GRH))
			return 0;
		if (rdma_cap_opa_ah(ulp->device, ulp->port) && ib_is_opa_gid(&hdr->ibgrh.sgid)) {
			path.src.lid = opa_get_lid_from_gid(&hdr->ibgrh.sgid);
			return 0;
		}
	}
	return ib_get_gids_from_rdma_hdr(hdr, *type, &path.src.gid, &path.dgid);
}

static __always_inline int mainline_path(const struct ulp *ulp, const struct ib_wc *wc,
					 const union rdma_network_hdr *hdr)
{
	enum rdma_network_type type;
	u32 flow;

	if (mainline_source(ulp, wc, hdr, &type))
		return -EIO;

	if (wc->wc_flags & IB_WC_GRH) {
		flow = be32_to_cpu(hdr->ibgrh.version_tclass_flow);
		path.traffic_class = type == RDMA_NETWORK_IPV4 ? hdr->roce4grh.tos : flow >> 20;
		path.flow_label = type == RDMA_NETWORK_IPV4 ? 0 : flow & IB_GRH_FLOWLABEL_MASK;
	}
	if (type == RDMA_NETWORK_IB) {
		path.sl = wc->sl;
		path.path_bits = wc->dlid_path_bits;
	} else {
		path.vlan_id = wc->wc_flags & IB_WC_WITH_VLAN ? wc->vlan_id : 0xffff;
	}
	path.src_qp = wc->src_qp;
	path.pkey_index = wc->pkey_index;
	return 0;
}

/* Each stores its field, as the grouped call does. */
#define store(to, call) ({		\
	int __value = (call);		\
					\
	if (likely(__value >= 0))	\
		(to) = __value;		\
	__value < 0;			\
})

static __always_inline bool five_ib(const struct rdma_wc_reader *reader, const struct ib_wc *wc,
				    const void *header)
{
	return rdma_wc_src_addr(reader, wc, header, &path.src) ||
	       store(path.src_qp, rdma_wc_src_qp(reader, wc)) ||
	       store(path.sl, rdma_wc_sl(reader, wc)) ||
	       store(path.path_bits, rdma_wc_path_bits(reader, wc)) ||
	       store(path.pkey_index, rdma_wc_pkey_index(reader, wc));
}

static __always_inline bool five_roce(const struct rdma_wc_reader *reader, const struct ib_wc *wc,
				      const void *header)
{
	return rdma_wc_src_addr(reader, wc, header, &path.src) ||
	       rdma_wc_dst_addr(reader, wc, header, &destination) ||
	       store(path.src_qp, rdma_wc_src_qp(reader, wc)) ||
	       store(path.vlan_id, rdma_wc_vlan(reader, wc)) ||
	       store(path.pkey_index, rdma_wc_pkey_index(reader, wc));
}

static const char *label(const char *kind, const char *what)
{
	static char text[64];

	snprintf(text, sizeof(text), "%s.%s.%s", context, kind, what);
	return text;
}

/* Not inlined, so that the compiler knows no more of its arguments than a handler's would. */
static noinline __noclone void count_source(const char *kind, const struct ulp *ulp,
					    const struct ib_wc *wc, const void *header)
{
	enum rdma_network_type type;

	WARN_ON(mainline_source(ulp, wc, header, &type));
	WARN_ON(rdma_wc_src_addr(&ulp->reader, wc, header, &path.src));

	bench(label(kind, "mainline"), ROUNDS,
	      bench_branch(!mainline_source(ulp, wc, header, &type)));
	bench(label(kind, "ours"), ROUNDS,
	      bench_branch(!rdma_wc_src_addr(&ulp->reader, wc, header, &path.src)));
}

static noinline __noclone void count_path(const char *kind, const struct ulp *ulp,
					  const struct ib_wc *wc, const void *header)
{
	const struct rdma_wc_reader *reader = &ulp->reader;

	WARN_ON(ulp == &ib ? five_ib(reader, wc, header) : five_roce(reader, wc, header));

	bench(label(kind, "mainline-path"), ROUNDS, bench_branch(!mainline_path(ulp, wc, header)));
	bench(label(kind, "path"), ROUNDS, bench_branch(!rdma_wc_path(reader, wc, header, &path)));
	if (ulp == &ib)
		bench(label(kind, "five"), ROUNDS, bench_branch(!five_ib(reader, wc, header)));
	else
		bench(label(kind, "five"), ROUNDS, bench_branch(!five_roce(reader, wc, header)));
}

static noinline __noclone void count_fields(const struct ib_wc *wc, const void *header)
{
	bench("src_qp", ROUNDS, bench_use(rdma_wc_src_qp(&ib.reader, wc)));
	bench("sl", ROUNDS, bench_use(rdma_wc_sl(&ib.reader, wc)));
	bench("path_bits", ROUNDS, bench_use(rdma_wc_path_bits(&ib.reader, wc)));
	bench("pkey_index", ROUNDS, bench_use(rdma_wc_pkey_index(&ib.reader, wc)));
	bench("vlan", ROUNDS, bench_use(rdma_wc_vlan(&roce.reader, wc)));
	bench("dst_addr", ROUNDS,
	      bench_branch(!rdma_wc_dst_addr(&roce.reader, wc, header, &destination)));
}

static void count(const char *kind, const struct ulp *ulp)
{
	count_source(kind, ulp, &datagram.wc, &datagram.hdr);
	if (ulp != &opa && !in_serving_softirq())
		count_path(kind, ulp, &datagram.wc, &datagram.hdr);
}

static void count_headers(void)
{
	union ib_gid src4 = gid_of("192.0.2.2"), src6 = gid_of("2001:db8::2");
	union ib_gid dst4 = gid_of("192.0.2.1"), dst6 = gid_of("2001:db8::1");

	context = in_serving_softirq() ? "softirq" : "task";
	datagram_init(&datagram, IB_QPT_GSI);
	count("lid", &ib);
	datagram_grh(&datagram, NEXT_IS_BTH, gid_of("fe80::6:6a00:1:2345"), dst6);
	count("opa", &opa);
	count("grh", &ib);
	count("v1", &roce);
	datagram_flag(&datagram, RDMA_NETWORK_ROCE_V1);
	count("v1-flag", &roce);

	datagram_init(&datagram, IB_QPT_GSI);
	datagram_grh(&datagram, IPPROTO_UDP, src6, dst6);
	count("ipv6", &roce);
	datagram_ipv4(&datagram, 1, src4, dst4);
	count("stale", &rxe);
	count("contested", &roce);
	datagram_grh(&datagram, IPPROTO_UDP, src6, dst6);
	datagram_flag(&datagram, RDMA_NETWORK_IPV6);
	count("ipv6-flag", &roce);

	datagram_init(&datagram, IB_QPT_GSI);
	datagram_ipv4(&datagram, 1, src4, dst4);
	count("ipv4", &roce);
	datagram_flag(&datagram, RDMA_NETWORK_IPV4);
	count("ipv4-flag", &roce);
}

static DECLARE_COMPLETION(polled);

/* Where IB_POLL_SOFTIRQ runs a completion handler. */
static int poll_in_softirq(struct irq_poll *poll, int budget)
{
	count_headers();
	irq_poll_complete(poll);
	complete(&polled);
	return 0;
}

static void count_set_up(const char *name, struct ulp *ulp, struct ib_device *device, u32 port)
{
	u32 fields = ANY_FABRIC | (rdma_protocol_roce(device, port) ?
		     RDMA_WC_DST_ADDR | RDMA_WC_VLAN : RDMA_WC_SL | RDMA_WC_PATH_BITS);

	ulp->device = device;
	ulp->port = port;
	bench(name, 10, rdma_wc_reader_destroy(&ulp->reader),
	      WARN_ON(rdma_wc_reader_init(&ulp->reader, device, port, IB_QPT_GSI, fields, NULL)));
}

static int __init wc_bench_init(void)
{
	const struct fake_spec spec = {
		.flags = { RDMA_CORE_PORT_IBA_IB, PORT_OPA, PORT_ROCE_BOTH },
		.features = FAKE_USUAL,
	};
	struct rdma_route_query query = { .net = &init_net };
	struct rdma_route_result route;
	struct ib_device *device;
	struct irq_poll poll;

	if (rdma_route_get(&query, &route))
		return -ENODEV;
	device = fake_device_create(&spec);
	if (IS_ERR(device))
		goto put_route;

	count_set_up("set-up.ib", &ib, device, 1);
	count_set_up("set-up.opa", &opa, device, 2);
	count_set_up("set-up.roce", &roce, device, 3);
	count_set_up("set-up.rxe", &rxe, route.device, route.port);
	count_headers();
	count_fields(&datagram.wc, &datagram.hdr);

	irq_poll_init(&poll, 1, poll_in_softirq);
	local_bh_disable();
	irq_poll_sched(&poll);
	local_bh_enable();
	wait_for_completion(&polled);

	rdma_wc_reader_destroy(&rxe.reader);
	rdma_wc_reader_destroy(&roce.reader);
	rdma_wc_reader_destroy(&opa.reader);
	rdma_wc_reader_destroy(&ib.reader);
	fake_device_destroy(device);
put_route:
	rdma_route_put(&route);
	return PTR_ERR_OR_ZERO(device);
}
module_init(wc_bench_init);

static void __exit wc_bench_exit(void)
{
}
module_exit(wc_bench_exit);

MODULE_DESCRIPTION("Instruction counts of the completion readers");
MODULE_LICENSE("GPL");
