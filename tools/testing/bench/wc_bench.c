// SPDX-License-Identifier: GPL-2.0
/* Reading completions. The script gives rxe0 the address 192.0.2.1. */

#include <linux/module.h>
#include <rdma/opa_addr.h>

#include "bench.h"
#include "fixtures/datagram.h"
#include "fixtures/fake_device.h"

#define ROUNDS		100
#define ANY_FABRIC	(RDMA_WC_SRC_ADDR | RDMA_WC_SRC_QP | RDMA_WC_PATH)

/* What a completion handler has at hand. Mainline's keeps its fabric, as the reader does. */
struct ulp {
	bool roce;
	bool opa;
	struct rdma_wc_reader reader;
};

static struct ulp ib, opa, roce, rxe;
static struct datagram datagram;
static struct rdma_ud_path path;

/* The checks that the readers make. */
static __always_inline bool is_datagram(const struct ib_wc *wc)
{
	return wc->status == IB_WC_SUCCESS && wc->opcode == IB_WC_RECV &&
	       wc->qp->qp_type == IB_QPT_UD;
}

static __always_inline void set_kind(struct rdma_wc_addr *addr, u16 type, u16 protocol, u32 lid)
{
	addr->type = type;
	addr->protocol = protocol;
	addr->lid = lid;
}

/* Not by ib_get_gids_from_rdma_hdr(), which would fetch the destination too. */
static __always_inline int mainline_source(const struct ulp *ulp, const struct ib_wc *wc,
					   const union rdma_network_hdr *hdr,
					   struct rdma_wc_addr *src)
{
	if (unlikely(!is_datagram(wc)))
		return -EIO;

	if (ulp->roce) {
		enum rdma_network_type type = mainline_type(wc, hdr);

		if (type == RDMA_NETWORK_IPV4) {
			set_kind(src, RDMA_WC_ADDR_IPV4, RDMA_PROTO_ROCE_V2, 0);
			ipv6_addr_set_v4mapped(hdr->roce4grh.saddr, &src->ipv6);
			return 0;
		}
		if (type == RDMA_NETWORK_IPV6)
			set_kind(src, RDMA_WC_ADDR_IPV6, RDMA_PROTO_ROCE_V2, 0);
		else
			set_kind(src, RDMA_WC_ADDR_GID, RDMA_PROTO_ROCE_V1, 0);
		src->gid = hdr->ibgrh.sgid;
	} else if (!ulp->opa) {
		if (wc->wc_flags & IB_WC_GRH) {
			set_kind(src, RDMA_WC_ADDR_GID, RDMA_PROTO_IB, wc->slid);
			src->gid = hdr->ibgrh.sgid;
		} else {
			set_kind(src, RDMA_WC_ADDR_LID16, RDMA_PROTO_IB, wc->slid);
			src->gid = (union ib_gid){};
		}
	} else if (!(wc->wc_flags & IB_WC_GRH)) {
		set_kind(src, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA, wc->slid);
		src->gid = (union ib_gid){};
	} else if (ib_is_opa_gid(&hdr->ibgrh.sgid)) {
		set_kind(src, RDMA_WC_ADDR_LID32, RDMA_PROTO_OPA,
			 opa_get_lid_from_gid(&hdr->ibgrh.sgid));
		src->gid = (union ib_gid){};
	} else {
		set_kind(src, RDMA_WC_ADDR_GID, RDMA_PROTO_OPA, wc->slid);
		src->gid = hdr->ibgrh.sgid;
	}
	return 0;
}

/* As in-tree code does it, though the helper fetches the destination as well. */
static __always_inline int helper_source(const struct ulp *ulp, const struct ib_wc *wc,
					 const union rdma_network_hdr *hdr,
					 struct rdma_wc_addr *src)
{
	enum rdma_network_type type = RDMA_NETWORK_IB;
	union ib_gid dgid;

	if (unlikely(!is_datagram(wc)))
		return -EIO;

	if (ulp->roce)
		type = mainline_type(wc, hdr);
	else if (!(wc->wc_flags & IB_WC_GRH))
		return -ENOMSG;
	src->type = type;
	return ib_get_gids_from_rdma_hdr(hdr, type, &src->gid, &dgid);
}

static __always_inline int mainline_path(const struct ulp *ulp, const struct ib_wc *wc,
					 const union rdma_network_hdr *hdr,
					 struct rdma_ud_path *to)
{
	if (mainline_source(ulp, wc, hdr, &to->src))
		return -EIO;

	if (to->src.type == RDMA_WC_ADDR_IPV4) {
		ipv6_addr_set_v4mapped(hdr->roce4grh.daddr, (struct in6_addr *)&to->dgid);
		to->traffic_class = hdr->roce4grh.tos;
		to->flow_label = 0;
	} else if (to->src.type == RDMA_WC_ADDR_LID16 || to->src.type == RDMA_WC_ADDR_LID32) {
		to->dgid = (union ib_gid){};
		to->traffic_class = 0;
		to->flow_label = 0;
	} else {
		u32 flow = be32_to_cpu(hdr->ibgrh.version_tclass_flow);

		to->dgid = hdr->ibgrh.dgid;
		to->traffic_class = flow >> 20;
		to->flow_label = flow & IB_GRH_FLOWLABEL_MASK;
	}

	if (ulp->roce) {
		to->sl = wc->wc_flags & IB_WC_WITH_VLAN ? wc->sl : 0;
		to->path_bits = 0;
		to->vlan_id = wc->wc_flags & IB_WC_WITH_VLAN ? wc->vlan_id : RDMA_WC_NO_VLAN;
	} else {
		to->sl = wc->sl;
		to->path_bits = wc->dlid_path_bits;
		to->vlan_id = RDMA_WC_NO_VLAN;
	}
	to->src_qp = wc->src_qp;
	to->pkey_index = 0;
	return 0;
}

/* Not inlined, so that the compiler knows no more of its arguments than a handler's would. */
static noinline __noclone void count_source(const char *name, const struct ulp *ulp,
					    const struct ib_wc *wc, const void *header)
{
	bench_pair(name, 1, ROUNDS, bench_branch(!mainline_source(ulp, wc, header, &path.src)),
		   bench_branch(!rdma_wc_src_addr(&ulp->reader, wc, header, &path.src)));
}

static noinline __noclone void count_helper(const char *name, const struct ulp *ulp,
					    const struct ib_wc *wc, const void *header)
{
	bench_pair(name, 1, ROUNDS, bench_branch(!helper_source(ulp, wc, header, &path.src)),
		   bench_branch(!rdma_wc_src_addr(&ulp->reader, wc, header, &path.src)));
}

static noinline __noclone void count_path(const char *name, const struct ulp *ulp,
					  const struct ib_wc *wc, const void *header)
{
	bench_pair(name, 1, ROUNDS, bench_branch(!mainline_path(ulp, wc, header, &path)),
		   bench_branch(!rdma_wc_path(&ulp->reader, wc, header, &path)));
}

/* Both sides must write the same bytes, and leave the same ones alone. */
static bool answers_agree(const struct ulp *ulp, const struct ib_wc *wc, const void *header)
{
	struct {
		struct rdma_wc_addr src;
		struct rdma_ud_path path;
	} mainline, ours;

	memset(&mainline, 0x5a, sizeof(mainline));
	memset(&ours, 0x5a, sizeof(ours));
	return !mainline_source(ulp, wc, header, &mainline.src) &&
	       !mainline_path(ulp, wc, header, &mainline.path) &&
	       !rdma_wc_src_addr(&ulp->reader, wc, header, &ours.src) &&
	       !rdma_wc_path(&ulp->reader, wc, header, &ours.path) &&
	       !memcmp(&mainline, &ours, sizeof(ours));
}

static void count(const char *kind, const struct ulp *ulp)
{
	struct rdma_wc_addr by_helper;
	char name[32];

	bench_agree(kind, answers_agree(ulp, &datagram.wc, &datagram.hdr));
	snprintf(name, sizeof(name), "source.%s", kind);
	count_source(name, ulp, &datagram.wc, &datagram.hdr);
	snprintf(name, sizeof(name), "path.%s", kind);
	count_path(name, ulp, &datagram.wc, &datagram.hdr);

	if (ulp->opa || helper_source(ulp, &datagram.wc, &datagram.hdr, &by_helper))
		return;
	bench_agree(kind, !memcmp(&by_helper.gid, &path.src.gid, sizeof(by_helper.gid)));
	snprintf(name, sizeof(name), "helper.%s", kind);
	count_helper(name, ulp, &datagram.wc, &datagram.hdr);
}

static noinline __noclone void count_single_reads(const struct rdma_wc_reader *reader,
						  const struct ib_wc *wc, const void *header)
{
	bench("one_field", ROUNDS, bench_use(rdma_wc_src_qp(reader, wc)));
	bench("four_fields", ROUNDS,
	      bench_branch(!rdma_wc_src_addr(reader, wc, header, &path.src));
	      bench_use(rdma_wc_src_qp(reader, wc));
	      bench_use(rdma_wc_sl(reader, wc));
	      bench_use(rdma_wc_path_bits(reader, wc)));
}

static void count_headers(void)
{
	union ib_gid src4 = gid_of("192.0.2.2"), src6 = gid_of("2001:db8::2");
	union ib_gid dst4 = gid_of("192.0.2.1"), dst6 = gid_of("2001:db8::1");

	datagram_init(&datagram, IB_QPT_UD);
	count("lid", &ib);
	datagram_grh(&datagram, NEXT_IS_BTH, gid_of("fe80::6:6a00:1:2345"), dst6);
	count("opa", &opa);
	count("grh", &ib);
	count_single_reads(&ib.reader, &datagram.wc, &datagram.hdr);
	count("v1", &roce);
	datagram_flag(&datagram, RDMA_NETWORK_ROCE_V1);
	count("v1-flag", &roce);

	datagram_init(&datagram, IB_QPT_UD);
	datagram_grh(&datagram, IPPROTO_UDP, src6, dst6);
	count("ipv6", &roce);
	datagram_ipv4(&datagram, 1, src4, dst4);
	count("stale", &rxe);
	count("foreign", &roce);
	datagram_grh(&datagram, IPPROTO_UDP, src6, dst6);
	datagram_flag(&datagram, RDMA_NETWORK_IPV6);
	count("ipv6-flag", &roce);

	datagram_init(&datagram, IB_QPT_UD);
	datagram_ipv4(&datagram, 1, src4, dst4);
	count("ipv4", &roce);
	datagram_flag(&datagram, RDMA_NETWORK_IPV4);
	count("ipv4-flag", &roce);
}

static void set_up(struct ulp *ulp, struct ib_device *device, u32 port)
{
	u32 fields = ANY_FABRIC;

	ulp->roce = rdma_protocol_roce(device, port);
	ulp->opa = rdma_cap_opa_ah(device, port);
	if (!ulp->roce)
		fields |= RDMA_WC_SL | RDMA_WC_PATH_BITS;
	WARN_ON(rdma_wc_reader_init(&ulp->reader, device, port, IB_QPT_UD, fields, NULL));
}

static int __init wc_bench_init(void)
{
	const struct fake_spec spec = {
		.flags = { RDMA_CORE_PORT_IBA_IB, PORT_OPA, PORT_ROCE_BOTH },
		.features = FAKE_USUAL,
	};
	struct ib_device *real = bench_get_device("rxe0"), *fake;

	if (!real)
		return -ENODEV;

	fake = fake_device_create(&spec);
	if (!IS_ERR(fake)) {
		set_up(&ib, fake, 1);
		set_up(&opa, fake, 2);
		set_up(&roce, fake, 3);
		set_up(&rxe, real, 1);
		count_headers();
		bench("reader", 1, rdma_wc_reader_destroy(&rxe.reader); set_up(&rxe, real, 1));

		rdma_wc_reader_destroy(&rxe.reader);
		rdma_wc_reader_destroy(&roce.reader);
		rdma_wc_reader_destroy(&opa.reader);
		rdma_wc_reader_destroy(&ib.reader);
		fake_device_destroy(fake);
	}
	ib_device_put(real);
	return PTR_ERR_OR_ZERO(fake);
}
module_init(wc_bench_init);

static void __exit wc_bench_exit(void)
{
}
module_exit(wc_bench_exit);

MODULE_DESCRIPTION("Instruction counts of the completion readers");
MODULE_LICENSE("GPL");
