// SPDX-License-Identifier: GPL-2.0
/* Which datagrams cross a simulated link, and with which completions. Run by sim-device.sh. */
#include <linux/tcp.h>
#include <net/ip.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_pack.h>

#include "fixtures/sim_rig.h"

#define LENGTH		101
#define RECV_AT		PAGE_SIZE
#define MLID		0xc001
/* BTH, DETH, immediate data, padded payload and ICRC */
#define PAYLOAD_LENGTH	(12 + 8 + 4 + 104 + 4)

static const struct rig_path ib_path = { RIG_IB };

static void start_end(struct kunit *test, struct rig_end *end, u32 port, u16 pkey_index)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };

	rig_create_qp(end, IB_QPT_UD, port, pkey_index);
	rig_set_state(end, IB_QPS_RTR);
	KUNIT_ASSERT_EQ(test, ib_modify_qp(end->qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN), 0);
}

static void start(struct kunit *test, u32 port, u16 pkey_index, struct rdma_ah_attr *attr)
{
	struct ib_ah *ah = rdma_create_ah(near_end.pd, attr, RDMA_CREATE_AH_SLEEPABLE);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, ah);
	near_end.ah = ah;
	start_end(test, &near_end, port, pkey_index);
	start_end(test, &far_end, port, pkey_index);
}

static void start_ib(struct kunit *test)
{
	struct rdma_ah_attr attr;

	rig_ah_attr(&near_end, &ib_path, &attr);
	start(test, RIG_IB, 0, &attr);
}

static void give_receive(struct kunit *test, struct rig_end *end, u32 length)
{
	KUNIT_EXPECT_EQ(test, rig_post_recv(end, rig_sge(end, RECV_AT, IB_GRH_BYTES + length)), 0);
}

static struct ib_ud_wr request(struct ib_sge *sge)
{
	return (struct ib_ud_wr){
		.wr = { .opcode = IB_WR_SEND_WITH_IMM, .sg_list = sge, .num_sge = 1,
			.ex.imm_data = RIG_IMM },
		.ah = near_end.ah,
		.remote_qpn = far_end.qp->qp_num,
		.remote_qkey = RIG_QKEY,
	};
}

static enum ib_wc_status send_to(u32 qpn, u32 length)
{
	struct ib_sge sge = rig_sge(&near_end, 0, length);
	struct ib_ud_wr wr = request(&sge);

	wr.remote_qpn = qpn;
	return rig_send(&near_end, &wr.wr).status;
}

static struct ib_wc expect_datagram(struct kunit *test, struct rig_end *end)
{
	struct ib_wc wc = rig_wait(end);

	KUNIT_EXPECT_TRUE(test, !wc.status && wc.opcode == IB_WC_RECV &&
			  wc.src_qp == near_end.qp->qp_num);
	KUNIT_EXPECT_TRUE(test, wc.byte_len == IB_GRH_BYTES + LENGTH && wc.ex.imm_data == RIG_IMM);
	KUNIT_EXPECT_TRUE(test,
			  !memcmp(end->buffer + RECV_AT + IB_GRH_BYTES, near_end.buffer, LENGTH));
	KUNIT_EXPECT_TRUE(test, rig_untouched(end, RECV_AT + wc.byte_len, RIG_SIZE));
	return wc;
}

static void expect_nothing(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, rig_cq_is_empty(&far_end) && rig_untouched(&far_end, 0, RIG_SIZE));
}

/* ib_core's own decoder is the judge of what the header says. */
static void expect_header(struct kunit *test, const struct rdma_ah_attr *attr,
			  enum rdma_network_type type, u8 next_hdr)
{
	const union rdma_network_hdr *header = (void *)far_end.buffer + RECV_AT;
	const struct iphdr *ip = &header->roce4grh;
	const struct ib_grh *grh = &header->ibgrh;
	union ib_gid sgid, dgid;

	KUNIT_EXPECT_EQ(test, ib_get_rdma_header_version(header),
			type == RDMA_NETWORK_IPV4 ? 4 : 6);
	KUNIT_EXPECT_EQ(test, ib_get_gids_from_rdma_hdr(header, type, &sgid, &dgid), 0);
	KUNIT_EXPECT_TRUE(test, !memcmp(&sgid, &near_end.ah->sgid_attr->gid, sizeof(sgid)));
	KUNIT_EXPECT_TRUE(test, !memcmp(&dgid, &attr->grh.dgid, sizeof(dgid)));

	if (type == RDMA_NETWORK_IPV4) {
		KUNIT_EXPECT_TRUE(test, !ip_fast_csum(ip, 5) && ip->protocol == next_hdr);
		KUNIT_EXPECT_TRUE(test, ip->tos == 0x28 && ip->ttl == 64);
		KUNIT_EXPECT_EQ(test, ntohs(ip->tot_len), 20 + 8 + PAYLOAD_LENGTH);
	} else {
		KUNIT_EXPECT_TRUE(test, grh->next_hdr == next_hdr && grh->hop_limit == 64);
		KUNIT_EXPECT_EQ(test, be32_to_cpu(grh->version_tclass_flow), 0x62812345);
		KUNIT_EXPECT_EQ(test, ntohs(grh->paylen),
				(type == RDMA_NETWORK_IPV6 ? 8 : 0) + PAYLOAD_LENGTH);
	}
}

static const struct ib_row {
	const char *name;
	bool crosses;
	u16 pkey_index;
	bool grh;
	/* Added to those of a sound datagram */
	u8 dlid, dgid;
	u32 qpn, qkey;
	int pkey_violations, qkey_violations;
} over_ib_rows[] = {
	{ "plain", true },
	{ "with a GRH", true, .grh = true },
	{ "to the port's second LID", true, .dlid = 1 },
	{ "with the QP's own Q_Key", true, .qkey = BIT(31) + 1 },
	{ "full to limited member", true, RIG_FULL_LIMITED },
	{ "limited to full member", true, RIG_LIMITED_FULL },
	{ "limited to limited member", false, RIG_LIMITED_LIMITED, .pkey_violations = 1 },
	{ "to another partition", false, RIG_OTHER_PARTITION, .pkey_violations = 1 },
	{ "with no P_Key", false, RIG_NO_PKEY, .pkey_violations = 1 },
	{ "with the wrong Q_Key", .qkey = 1, .qkey_violations = 1 },
	{ "to the wrong LID", .dlid = 2 },
	{ "to the wrong GID", .grh = true, .dgid = 1 },
	{ "to the wrong QP", .qpn = 1 },
};

KUNIT_ARRAY_PARAM_DESC(over_ib, over_ib_rows, name);

static void over_ib(struct kunit *test)
{
	struct ib_sge sge = rig_sge(&near_end, 0, LENGTH);
	const struct ib_row *row = test->param_value;
	struct rdma_ah_attr attr;
	struct ib_port_attr port;
	struct ib_ud_wr wr;
	union ib_gid dgid;
	struct ib_wc wc;

	rig_ah_attr(&near_end, &ib_path, &attr);
	rdma_ah_set_dlid(&attr, far_end.lid + row->dlid);
	rdma_ah_set_path_bits(&attr, 1);
	rdma_ah_set_sl(&attr, 5);
	if (row->grh) {
		KUNIT_ASSERT_EQ(test, rdma_query_gid(far_end.device, RIG_IB, 0, &dgid), 0);
		dgid.raw[15] += row->dgid;
		rdma_ah_set_grh(&attr, &dgid, 0x12345, 0, 64, 0x28);
	}
	start(test, RIG_IB, row->pkey_index, &attr);

	give_receive(test, &far_end, LENGTH);
	wr = request(&sge);
	wr.remote_qpn += row->qpn;
	wr.remote_qkey += row->qkey;
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, 0);
	KUNIT_EXPECT_EQ(test, ib_query_port(far_end.device, RIG_IB, &port), 0);
	KUNIT_EXPECT_EQ(test, port.bad_pkey_cntr, row->pkey_violations);
	KUNIT_EXPECT_EQ(test, port.qkey_viol_cntr, row->qkey_violations);
	if (!row->crosses)
		return expect_nothing(test);

	wc = expect_datagram(test, &far_end);
	KUNIT_EXPECT_TRUE(test, wc.slid == near_end.lid + 1 && wc.dlid_path_bits == row->dlid &&
			  wc.sl == 5);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_WITH_IMM | (row->grh ? IB_WC_GRH : 0));
	if (row->grh)
		expect_header(test, &attr, RDMA_NETWORK_IB, 0x1b);
}

#define GATEWAY	"\2\0\0\0\0\x63"
#define NO_MAC	"\0\0\0\0\0\0"

static const struct roce_row {
	const char *name;
	struct rig_path path;
	/* RDMA_NETWORK_IB if it is dropped */
	enum rdma_network_type type;
	u16 vlan;
	const char *dmac;
} over_roce_rows[] = {
	{ "v1", { RIG_ROCE, RIG_V1, "192.0.2.1", "192.0.2.2" }, RDMA_NETWORK_ROCE_V1 },
	{ "v2, IPv4", { RIG_ROCE, RIG_V2, "192.0.2.1", "192.0.2.2" }, RDMA_NETWORK_IPV4 },
	{ "v2, IPv6", { RIG_ROCE, RIG_V2, "2001:db8::1", "2001:db8::2" }, RDMA_NETWORK_IPV6 },
	{ "v2, IPv4 to IPv6", { RIG_ROCE, RIG_V2, "192.0.2.1", "2001:db8::2" } },
	{ "v1 to a v1 port", { RIG_ROCE_TO_V1, RIG_V1, "2001:db8::1", "2001:db8::2" },
	  RDMA_NETWORK_ROCE_V1 },
	{ "v2 to a v1 port", { RIG_ROCE_TO_V1, RIG_V2, "192.0.2.1", "192.0.2.2" } },
	{ "to another host", { RIG_ROCE, RIG_V2, "192.0.2.1", "192.0.2.3" } },
	{ "on a VLAN", { RIG_ROCE, RIG_V2, "198.51.100.1", "198.51.100.2" },
	  RDMA_NETWORK_IPV4, 100 },
	{ "to another VLAN", { RIG_ROCE, RIG_V2, "198.51.100.1", "192.0.2.2" } },
	{ "v2 through a gateway", { RIG_ROCE, RIG_V2, "192.0.2.1", "198.51.100.2" },
	  RDMA_NETWORK_IPV4, 100, GATEWAY },
	{ "v1 through a gateway", { RIG_ROCE, RIG_V1, "192.0.2.1", "192.0.2.2" }, .dmac = GATEWAY },
	{ "with no MAC address", { RIG_ROCE, RIG_V2, "192.0.2.1", "192.0.2.2" }, .dmac = NO_MAC },
};

KUNIT_ARRAY_PARAM_DESC(over_roce, over_roce_rows, name);

static void over_roce(struct kunit *test)
{
	const struct roce_row *row = test->param_value;
	bool v2 = row->path.type == RIG_V2;
	const char *tx = v2 ? "roce_v2_tx" : "roce_v1_tx";
	const char *rx = v2 ? "roce_v2_rx" : "roce_v1_rx";
	const char *drop = v2 ? "roce_v2_drop" : "roce_v1_drop";
	u32 port = row->path.port;
	bool typed = port == RIG_ROCE_TO_V1;
	u64 sent = rig_counter(&near_end, port, tx);
	u64 received = rig_counter(&far_end, port, rx), dropped = rig_counter(&far_end, port, drop);
	struct rdma_ah_attr attr;
	struct ib_wc wc;

	rig_ah_attr(&near_end, &row->path, &attr);
	attr.grh.flow_label = 0x12345;
	attr.grh.traffic_class = 0x28;
	if (row->dmac)
		memcpy(attr.roce.dmac, row->dmac, ETH_ALEN);
	start(test, port, 0, &attr);

	give_receive(test, &far_end, LENGTH);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	KUNIT_EXPECT_EQ(test, rig_counter(&near_end, port, tx), sent + 1);
	KUNIT_EXPECT_EQ(test, rig_counter(&far_end, port, rx), received + !!row->type);
	KUNIT_EXPECT_EQ(test, rig_counter(&far_end, port, drop), dropped + !row->type);
	if (!row->type)
		return expect_nothing(test);

	wc = expect_datagram(test, &far_end);
	KUNIT_EXPECT_EQ(test, wc.wc_flags,
			IB_WC_WITH_IMM | IB_WC_GRH | IB_WC_WITH_SMAC |
			(typed ? IB_WC_WITH_NETWORK_HDR_TYPE : 0) |
			(row->vlan ? IB_WC_WITH_VLAN : 0));
	KUNIT_EXPECT_TRUE(test, wc.network_hdr_type == (typed ? row->type : 0) && wc.smac[5] == 1);
	KUNIT_EXPECT_TRUE(test, !row->vlan || wc.vlan_id == row->vlan);
	expect_header(test, &attr, row->type, v2 ? IPPROTO_UDP : 0x1b);
}

static const struct multicast_row {
	const char *name;
	struct rig_path path;
} multicast_rows[] = {
	{ "IB", { RIG_IB } },
	{ "RoCE v1", { RIG_ROCE, RIG_V1, "2001:db8::1", "ff0e::1" } },
};

KUNIT_ARRAY_PARAM_DESC(multicast, multicast_rows, name);

static void multicast(struct kunit *test)
{
	union ib_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };
	const struct multicast_row *row = test->param_value;
	struct rdma_ah_attr attr;

	rig_ah_attr(&near_end, &row->path, &attr);
	if (row->path.port == RIG_IB) {
		rdma_ah_set_dlid(&attr, MLID);
		rdma_ah_set_grh(&attr, &group, 0, 0, 1, 0);
	}
	start(test, row->path.port, 0, &attr);

	give_receive(test, &far_end, LENGTH);
	give_receive(test, &far_end, LENGTH);
	give_receive(test, &near_end, LENGTH);
	KUNIT_EXPECT_EQ(test, send_to(IB_MULTICAST_QPN, LENGTH), 0);
	expect_nothing(test);

	/* A member gets one copy however often it attaches. */
	KUNIT_EXPECT_EQ(test, ib_attach_mcast(far_end.qp, &group, MLID), 0);
	KUNIT_EXPECT_EQ(test, ib_attach_mcast(far_end.qp, &group, MLID), 0);
	KUNIT_EXPECT_EQ(test, send_to(IB_MULTICAST_QPN, LENGTH), 0);
	expect_datagram(test, &far_end);
	KUNIT_EXPECT_EQ(test, ib_detach_mcast(far_end.qp, &group, MLID), 0);
	KUNIT_EXPECT_EQ(test, ib_detach_mcast(far_end.qp, &group, MLID), 0);
	KUNIT_EXPECT_EQ(test, ib_detach_mcast(far_end.qp, &group, MLID), -EINVAL);

	/* The sender's own copy completes before its send. */
	KUNIT_EXPECT_EQ(test, ib_attach_mcast(near_end.qp, &group, MLID), 0);
	KUNIT_EXPECT_EQ(test, send_to(IB_MULTICAST_QPN, LENGTH), 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&near_end).opcode, IB_WC_SEND);
	KUNIT_EXPECT_MEMEQ(test, near_end.buffer + RECV_AT + IB_GRH_BYTES, near_end.buffer, LENGTH);
	KUNIT_EXPECT_TRUE(test, rig_cq_is_empty(&far_end));
	KUNIT_EXPECT_EQ(test, ib_detach_mcast(near_end.qp, &group, MLID), 0);
}

static void a_bad_send_stops_only_sends(struct kunit *test)
{
	struct ib_sge sge = rig_sge(&near_end, 0, LENGTH);
	struct ib_ud_wr wr;

	start_ib(test);
	give_receive(test, &far_end, 4096);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, 2049), IB_WC_LOC_LEN_ERR);
	KUNIT_EXPECT_EQ(test, rig_state(&near_end), IB_QPS_SQE);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), IB_WC_WR_FLUSH_ERR);

	rig_set_state(&near_end, IB_QPS_RTS);
	wr = request(&sge);
	sge.lkey++;
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, IB_WC_LOC_PROT_ERR);
	expect_nothing(test);

	rig_set_state(&near_end, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	expect_datagram(test, &far_end);
}

static void a_short_receive_fails_and_no_receive_drops(struct kunit *test)
{
	start_ib(test);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	give_receive(test, &far_end, LENGTH - 1);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).status, IB_WC_LOC_LEN_ERR);
	KUNIT_EXPECT_EQ(test, rig_state(&far_end), IB_QPS_ERR);
	expect_nothing(test);
}

static void a_port_that_is_not_active_sends_nothing(struct kunit *test)
{
	start_ib(test);
	give_receive(test, &far_end, LENGTH);
	rig_set_port(&near_end, IB_PORT_DOWN, 0);
	rig_set_port(&far_end, IB_PORT_ARMED, 0);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	expect_nothing(test);
}

/* Whether the send has left by then is a race. It is reported either way. */
static void reports_an_address_handle_that_goes_too_soon(struct kunit *test)
{
	u64 misuses = rig_counter(&near_end, RIG_IB, "misuse");
	struct ib_sge sge = rig_sge(&near_end, 0, LENGTH);
	struct ib_ud_wr wr;

	start_ib(test);
	KUNIT_EXPECT_EQ(test, send_to(far_end.qp->qp_num, LENGTH), 0);
	KUNIT_EXPECT_EQ(test, rig_counter(&near_end, RIG_IB, "misuse"), misuses);

	wr = request(&sge);
	wr.wr.send_flags = IB_SEND_SIGNALED;
	KUNIT_EXPECT_EQ(test, ib_post_send(near_end.qp, &wr.wr, NULL), 0);
	rdma_destroy_ah(near_end.ah, RDMA_DESTROY_AH_SLEEPABLE);
	near_end.ah = NULL;
	rig_wait(&near_end);
	KUNIT_EXPECT_EQ(test, rig_counter(&near_end, RIG_IB, "misuse"), misuses + 1);
}

struct tcp_frame {
	__be16 protocol, reserved;
	struct iphdr ip;
	struct tcphdr tcp;
};

static const struct tcp_frame template = {
	.protocol = htons(ETH_P_IP),
	.ip = { .version = 4, .ihl = 5, .protocol = IPPROTO_TCP, .id = htons(9),
		.tot_len = htons(LENGTH - 4) },
	.tcp = { .doff = 5, .seq = htonl(100), .fin = 1, .cwr = 1 },
};

static enum ib_wc_status send_lso(const struct tcp_frame *header, u32 length)
{
	struct ib_sge sge = rig_sge(&near_end, 0, length);
	struct ib_ud_wr wr = request(&sge);

	wr.wr.opcode = IB_WR_LSO;
	wr.header = (void *)header;
	wr.hlen = sizeof(*header);
	wr.mss = 2000;
	return rig_send(&near_end, &wr.wr).status;
}

static void segments_up_to_its_limit(struct kunit *test)
{
	const struct tcp_frame *frame = (void *)far_end.buffer + RECV_AT + IB_GRH_BYTES;
	u32 i, length = RIG_MAX_LSO - sizeof(template);
	struct tcp_frame udp = template;

	start_ib(test);
	for (i = 0; i < 5; i++)
		give_receive(test, &far_end, 2048);

	KUNIT_EXPECT_EQ(test, send_lso(&template, length + 1), IB_WC_LOC_LEN_ERR);
	rig_set_state(&near_end, IB_QPS_RTS);
	udp.ip.protocol = IPPROTO_UDP;
	KUNIT_EXPECT_EQ(test, send_lso(&udp, length), IB_WC_LOC_QP_OP_ERR);
	expect_nothing(test);

	rig_set_state(&near_end, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, send_lso(&template, length), 0);
	for (i = 0; i < length; i += 2000) {
		struct ib_wc wc = rig_wait(&far_end);

		KUNIT_EXPECT_EQ(test, wc.byte_len,
				IB_GRH_BYTES + sizeof(template) + min(length - i, 2000U));
		KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_IP_CSUM_OK);
	}
	KUNIT_EXPECT_TRUE(test, ntohl(frame->tcp.seq) == 8100 && ntohs(frame->ip.id) == 13);
	KUNIT_EXPECT_TRUE(test, frame->tcp.fin && !frame->tcp.cwr);
	KUNIT_EXPECT_TRUE(test, !memcmp(frame + 1, near_end.buffer + 8000, length - 8000));
}

static void vouches_only_for_good_checksums(struct kunit *test)
{
	struct ib_sge sge = rig_sge(&near_end, 0, LENGTH);
	struct ib_ud_wr wr;

	start_ib(test);
	memcpy(near_end.buffer, &template, sizeof(template));
	ip_send_check(&((struct tcp_frame *)near_end.buffer)->ip);
	give_receive(test, &far_end, LENGTH);
	give_receive(test, &far_end, LENGTH);

	wr = request(&sge);
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).wc_flags, IB_WC_WITH_IMM);
	wr.wr.send_flags |= IB_SEND_IP_CSUM;
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).wc_flags, IB_WC_WITH_IMM | IB_WC_IP_CSUM_OK);
}

static void only_a_qp_made_for_lso_sums(struct kunit *test)
{
	struct ib_sge sge = rig_sge(&near_end, 0, LENGTH);
	struct ib_ud_wr wr;

	near_end.create_flags = 0;
	start_ib(test);
	memcpy(near_end.buffer, &template, sizeof(template));
	give_receive(test, &far_end, LENGTH);

	wr = request(&sge);
	wr.wr.send_flags |= IB_SEND_IP_CSUM;
	KUNIT_EXPECT_EQ(test, rig_send(&near_end, &wr.wr).status, 0);
	KUNIT_EXPECT_EQ(test, rig_wait(&far_end).wc_flags, IB_WC_WITH_IMM);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(over_ib, over_ib_gen_params),
	KUNIT_CASE_PARAM(over_roce, over_roce_gen_params),
	KUNIT_CASE_PARAM(multicast, multicast_gen_params),
	KUNIT_CASE(a_bad_send_stops_only_sends),
	KUNIT_CASE(a_short_receive_fails_and_no_receive_drops),
	KUNIT_CASE(a_port_that_is_not_active_sends_nothing),
	KUNIT_CASE(reports_an_address_handle_that_goes_too_soon),
	KUNIT_CASE(segments_up_to_its_limit),
	KUNIT_CASE(vouches_only_for_good_checksums),
	KUNIT_CASE(only_a_qp_made_for_lso_sums),
	{}
};

static struct kunit_suite suite = {
	.name		= "rdma_sim_datagram",
	.init		= rig_init,
	.exit		= rig_exit,
	.test_cases	= cases,
};

kunit_test_suite(suite);
MODULE_DESCRIPTION("Tests of datagrams on the simulated fabric");
MODULE_LICENSE("GPL");
