/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every capability: its bit, then RDMA_CAP(bit, inline, name, the facts that show it,
 * what it rests on). Consumers compile the bits in, so append and never renumber.
 *
 * <rdma/rdma_caps.h> includes this to count the bits and to make the inlines, and
 * rules/derive.c to make its table, whose members are explained there.
 */

/* The port has QP0. So has a virtual function, on which no subnet manager may run. */
#define RDMA_CAP_IB_SMI	((u64)IB_MGMT_PROTO_SM)
RDMA_CAP(RDMA_CAP_IB_SMI, cap_ib_smi, "sm", RDMA_CORE_CAP_IB_SMI)
/* ib_sa serves path records and multicast joins. */
#define RDMA_CAP_IB_SA	((u64)IB_MGMT_PROTO_SA)
RDMA_CAP(RDMA_CAP_IB_SA, cap_ib_sa, "sa", RDMA_CORE_CAP_IB_SA)
/* The port has QP1, for general services' MAD agents. */
#define RDMA_CAP_IB_GS	((u64)IB_MGMT_PROTO_GS)
RDMA_CAP(RDMA_CAP_IB_GS, cap_ib_gs, "gs", FACTS_OF_QP1)
/* ib_cm connects, directly or through the RDMA CM. */
#define RDMA_CAP_IB_CM	((u64)IB_MGMT_PROTO_CM)
RDMA_CAP(RDMA_CAP_IB_CM, cap_ib_cm, "cm", FACTS_OF_QP1, RDMA_CAP_IB_GS)
/* iw_cm connects, directly or through the RDMA CM. */
#define RDMA_CAP_IW_CM	((u64)IB_MGMT_PROTO_IW_CM)
RDMA_CAP(RDMA_CAP_IW_CM, cap_iw_cm, "iw-cm", FACT_KERNEL_VERBS | RDMA_CORE_CAP_IW_CM)
/* MADs may be OPA's, of up to 2,048 bytes. */
#define RDMA_CAP_OPA_MAD	((u64)IB_MGMT_PROTO_OPA)
RDMA_CAP(RDMA_CAP_OPA_MAD, cap_opa_mad, "opa-mad", RDMA_CORE_CAP_OPA_MAD)

/* Peers have 16-bit LIDs. */
#define RDMA_CAP_IB_ADDRESS	BIT_ULL(6)
RDMA_CAP(RDMA_CAP_IB_ADDRESS, cap_ib_address, "ib-address", FACT_LIDS,
	 CAPS_PROTO(IB) | CAPS_PROTO(OPA) | RDMA_CAP_IB_SMI, .or_by = RDMA_CORE_CAP_IB_SMI)
/* Peers have OPA's 32-bit LIDs. */
#define RDMA_CAP_OPA_ADDRESS	BIT_ULL(7)
RDMA_CAP(RDMA_CAP_OPA_ADDRESS, cap_opa_address, "opa-address", RDMA_CORE_CAP_OPA_AH,
	 CAPS_PROTO(OPA))
/* GIDs reach peers on the same link. */
#define RDMA_CAP_ROCE_V1_ADDRESS	BIT_ULL(8)
RDMA_CAP(RDMA_CAP_ROCE_V1_ADDRESS, cap_roce_v1_address, "roce-v1-address",
	 RDMA_CORE_CAP_ETH_AH | RDMA_CORE_CAP_PROT_ROCE, CAPS_PROTO(ROCE_V1))
/* IP addresses reach peers anywhere. */
#define RDMA_CAP_ROCE_V2_ADDRESS	BIT_ULL(9)
RDMA_CAP(RDMA_CAP_ROCE_V2_ADDRESS, cap_roce_v2_address, "roce-v2-address",
	 RDMA_CORE_CAP_ETH_AH | RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP, CAPS_PROTO(ROCE_V2))
/* Peers are TCP sockets, without address handles. */
#define RDMA_CAP_TCP_ADDRESS	BIT_ULL(10)
RDMA_CAP(RDMA_CAP_TCP_ADDRESS, cap_tcp_address, "tcp-address", RDMA_CORE_CAP_PROT_IWARP,
	 CAPS_PROTO(IWARP))
/* The RDMA CM binds and connects by GID. It does so on RoCE too, which has no LIDs. */
#define RDMA_CAP_AF_IB	BIT_ULL(11)
RDMA_CAP(RDMA_CAP_AF_IB, cap_af_ib, "af-ib", RDMA_CORE_CAP_AF_IB)
/* Every address handle needs a GRH. */
#define RDMA_CAP_GRH_REQUIRED	BIT_ULL(12)
RDMA_CAP(RDMA_CAP_GRH_REQUIRED, cap_grh_required, "grh-required", RDMA_CORE_CAP_IB_GRH_REQUIRED,
	 .or_by = FACT_ROCE)

/* A ULP can allocate PDs, CQs and QPs. Without this, those verbs may be NULL. */
#define RDMA_CAP_KERNEL_VERBS	BIT_ULL(13)
RDMA_CAP(RDMA_CAP_KERNEL_VERBS, cap_kernel_verbs, "kernel-verbs", FACT_KERNEL_VERBS)
/* A ULP can create an IB_QPT_RC QP, and send and receive on it. */
#define RDMA_CAP_RC	BIT_ULL(14)
RDMA_CAP(RDMA_CAP_RC, cap_rc, "rc", FACT_CONNECTS, RDMA_CAP_KERNEL_VERBS)
/* A ULP can create an IB_QPT_UC QP. */
#define RDMA_CAP_UC	BIT_ULL(15)
RDMA_CAP(RDMA_CAP_UC, cap_uc, "uc", FACT_LIDS, RDMA_CAP_KERNEL_VERBS)
/* A ULP can create an IB_QPT_UD QP, and address handles. */
#define RDMA_CAP_UD	BIT_ULL(16)
RDMA_CAP(RDMA_CAP_UD, cap_ud, "ud", FACT_IB_TRANSPORT | FACT_CREATE_AH, RDMA_CAP_KERNEL_VERBS)
/* A ULP can call ib_attach_mcast(). */
#define RDMA_CAP_MCAST_ATTACH	BIT_ULL(17)
RDMA_CAP(RDMA_CAP_MCAST_ATTACH, cap_mcast_attach, "mcast-attach", FACT_ATTACH_MCAST, RDMA_CAP_UD)
/* A UD QP can receive a group joined by the SA. */
#define RDMA_CAP_IB_MULTICAST	BIT_ULL(18)
RDMA_CAP(RDMA_CAP_IB_MULTICAST, cap_ib_multicast, "ib-multicast", FACT_ATTACH_MCAST,
	 RDMA_CAP_MCAST_ATTACH, .and_on = RDMA_CAP_IB_SA)
/* An RC QP takes and serves IB_WR_RDMA_READ. The sink may need a region for remote writing. */
#define RDMA_CAP_RDMA_READ	BIT_ULL(19)
RDMA_CAP(RDMA_CAP_RDMA_READ, cap_rdma_read, "rdma-read", FACT_READ_DEPTH, RDMA_CAP_RC)
/* An RC QP takes and serves IB_WR_RDMA_WRITE. */
#define RDMA_CAP_RDMA_WRITE	BIT_ULL(20)
RDMA_CAP(RDMA_CAP_RDMA_WRITE, cap_rdma_write, "rdma-write", FACT_CONNECTS, RDMA_CAP_RC)
/* An RC QP takes IB_WR_SEND_WITH_IMM. */
#define RDMA_CAP_SEND_IMM	BIT_ULL(21)
RDMA_CAP(RDMA_CAP_SEND_IMM, cap_send_imm, "send-imm", FACT_IB_TRANSPORT, RDMA_CAP_RC)
/* An RC QP takes IB_WR_RDMA_WRITE_WITH_IMM. */
#define RDMA_CAP_WRITE_IMM	BIT_ULL(22)
RDMA_CAP(RDMA_CAP_WRITE_IMM, cap_write_imm, "write-imm", FACT_IB_TRANSPORT, RDMA_CAP_RC)
/* An RC QP takes compare-and-swap and fetch-and-add. */
#define RDMA_CAP_ATOMICS	BIT_ULL(23)
RDMA_CAP(RDMA_CAP_ATOMICS, cap_atomics, "atomics", FACT_ATOMICS, RDMA_CAP_RC)
/* An RC QP takes their masked forms too. */
#define RDMA_CAP_MASKED_ATOMICS	BIT_ULL(24)
RDMA_CAP(RDMA_CAP_MASKED_ATOMICS, cap_masked_atomics, "masked-atomics", FACT_MASKED_ATOMICS,
	 RDMA_CAP_ATOMICS)
/* A ULP can use ib_alloc_mr() and IB_WR_REG_MR, and a peer can invalidate the region. */
#define RDMA_CAP_FAST_REG	BIT_ULL(25)
RDMA_CAP(RDMA_CAP_FAST_REG, cap_fast_reg, "fast-reg", FACT_FAST_REG, RDMA_CAP_RC)
/* RC QPs can share a receive queue. */
#define RDMA_CAP_SRQ	BIT_ULL(26)
RDMA_CAP(RDMA_CAP_SRQ, cap_srq, "srq", FACT_SRQ, RDMA_CAP_RC)
/* A ULP can allocate IB_MR_TYPE_SG_GAPS regions. */
#define RDMA_CAP_SG_GAPS	BIT_ULL(27)
RDMA_CAP(RDMA_CAP_SG_GAPS, cap_sg_gaps, "sg-gaps", FACT_SG_GAPS, RDMA_CAP_FAST_REG)
/* A ULP can use IB_WR_REG_MR_INTEGRITY. */
#define RDMA_CAP_T10_PI	BIT_ULL(28)
RDMA_CAP(RDMA_CAP_T10_PI, cap_t10_pi, "t10-pi", FACT_INTEGRITY, RDMA_CAP_FAST_REG)
/* IB_SEND_IP_CSUM and IB_WC_IP_CSUM_OK work on UD: with LSO, only on a QP made for that. */
#define RDMA_CAP_UD_CSUM	BIT_ULL(29)
RDMA_CAP(RDMA_CAP_UD_CSUM, cap_ud_csum, "ud-csum", FACT_LIDS | FACT_UD_CSUM, RDMA_CAP_UD)
/* A UD QP takes IB_WR_LSO, up to rdma_max_lso() bytes. */
#define RDMA_CAP_LSO	BIT_ULL(30)
RDMA_CAP(RDMA_CAP_LSO, cap_lso, "lso", FACT_UD_TSO, RDMA_CAP_UD_CSUM)
/* An RC QP takes IB_WR_LOCAL_INV. */
#define RDMA_CAP_LOCAL_INV	BIT_ULL(31)
RDMA_CAP(RDMA_CAP_LOCAL_INV, cap_local_inv, "local-inv", FACT_FAST_REG, RDMA_CAP_FAST_REG)
/* An RC QP reads and writes regions that are paged in on demand. */
#define RDMA_CAP_ODP	BIT_ULL(32)
RDMA_CAP(RDMA_CAP_ODP, cap_odp, "odp", FACT_ODP, RDMA_CAP_RC)
/* The sink of an RDMA read needs no region of its own: the PD's local_dma_lkey will do. */
#define RDMA_CAP_DIRECT_READ	BIT_ULL(33)
RDMA_CAP(RDMA_CAP_DIRECT_READ, cap_direct_read, "direct-read", FACT_IB_TRANSPORT,
	 RDMA_CAP_RDMA_READ)

#undef RDMA_CAP
