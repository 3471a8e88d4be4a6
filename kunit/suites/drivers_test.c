// SPDX-License-Identifier: GPL-2.0
/*
 * Each mode of each in-tree driver, as a fake that shows what the driver shows
 * with its most capable firmware. Both sides of a row are model-labelled, from
 * the drivers' sources.
 */

#include <kunit/test.h>

#include "ulp/ipoib/ipoib_caps.h"
#include "fixtures/fake_device.h"
#include "names.h"

#define BASIC	(FAKE_AH | FAKE_READ)
#define RNIC	(FAKE_READ | FAKE_FAST_REG)
#define FULL	(BASIC | FAKE_FAST_REG | FAKE_ATOMICS | FAKE_SRQ)
#define MLX	(FULL | FAKE_MCAST | FAKE_UD_CSUM | FAKE_UD_TSO)
#define MLX4	(MLX | FAKE_MASKED_ATOMICS)
#define MLX5	(MLX | FAKE_SG_GAPS | FAKE_T10_PI | FAKE_ODP)

#define A_IB		"ib-address af-ib"
#define A_V1		"roce-v1-address af-ib grh-required"
#define A_V2		"roce-v2-address af-ib grh-required"
#define A_BOTH		"roce-v1-address roce-v2-address af-ib grh-required"
#define RC_RW		"kernel-verbs rc rdma-read rdma-write"
#define RC_UD		"kernel-verbs rc ud"
#define RC_UC_UD	"kernel-verbs rc uc ud"
#define RW_IMM		"rdma-read rdma-write send-imm write-imm"

static const struct driver_mode {
	const char *name;
	struct fake_spec shows;
	const char *protocols, *mgmt_proto, *addressing, *verbs;
} modes[] = {
	{ "mlx4 IB",
	  { { 0x00101017 }, MLX4, RDMA_DRIVER_MLX4 },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " atomics masked-atomics fast-reg srq ud-csum lso local-inv direct-read" },
	{ "mlx4 IB, virtual function",
	  { { 0x00101017 }, MLX4 & ~FAKE_MCAST_GROUPS, RDMA_DRIVER_MLX4 },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " atomics masked-atomics fast-reg srq ud-csum lso local-inv direct-read" },
	{ "mlx4 RoCE v1",
	  { { 0x01203005 }, MLX4, RDMA_DRIVER_MLX4 },
	  "roce-v1 raw-eth", "gs cm", A_V1,
	  RC_UC_UD " mcast-attach " RW_IMM
	  " atomics masked-atomics fast-reg srq local-inv direct-read" },
	{ "mlx4 RoCE v1+v2",
	  { { 0x01a03005 }, MLX4, RDMA_DRIVER_MLX4 },
	  "roce-v1 roce-v2 raw-eth", "gs cm", A_BOTH,
	  RC_UC_UD " mcast-attach " RW_IMM
	  " atomics masked-atomics fast-reg srq local-inv direct-read" },
	{ "mlx4 RoCE v1+v2, virtual function",
	  { { 0x01a03005 }, MLX4 & ~FAKE_MCAST_GROUPS, RDMA_DRIVER_MLX4 },
	  "roce-v1 roce-v2 raw-eth", "gs cm", A_BOTH,
	  RC_UC_UD " mcast-attach " RW_IMM
	  " atomics masked-atomics fast-reg srq local-inv direct-read" },
	{ "mlx4 Ethernet without RoCE",
	  { { 0x01000000 }, MLX4, RDMA_DRIVER_MLX4 },
	  "raw-eth", "", "",
	  "kernel-verbs" },
	{ "mlx5 IB",
	  { { 0x00101017 }, MLX5, RDMA_DRIVER_MLX5 },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " fast-reg srq sg-gaps t10-pi ud-csum lso local-inv odp direct-read" },
	{ "mlx5 IB, enhanced IPoIB offloads alone",
	  { { 0x00101017 }, MLX5 & ~FAKE_UD_TSO, RDMA_DRIVER_MLX5 },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " fast-reg srq sg-gaps t10-pi local-inv odp direct-read" },
	{ "mlx5 IB, GRH required",
	  { { 0x00109017 }, MLX5, RDMA_DRIVER_MLX5 },
	  "ib", "sm sa gs cm", A_IB " grh-required",
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " fast-reg srq sg-gaps t10-pi ud-csum lso local-inv odp direct-read" },
	{ "mlx5 IB multi-plane parent",
	  { { 0x00101015 }, MLX5, RDMA_DRIVER_MLX5 },
	  "ib", "sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " fast-reg srq sg-gaps t10-pi ud-csum lso local-inv odp direct-read" },
	{ "mlx5 SMI sub-device",
	  { { 0x00000003 }, MLX5, RDMA_DRIVER_MLX5 },
	  "", "sm", "ib-address",
	  "kernel-verbs" },
	{ "mlx5 RoCE v1+v2",
	  { { 0x01a03005 }, MLX5, RDMA_DRIVER_MLX5 },
	  "roce-v1 roce-v2 raw-eth", "gs cm", A_BOTH,
	  RC_UC_UD " mcast-attach " RW_IMM
	  " fast-reg srq sg-gaps t10-pi local-inv odp direct-read" },
	{ "mlx5 RoCE v1+v2, multiport",
	  { { 0x00a03005 }, MLX5, RDMA_DRIVER_MLX5 },
	  "roce-v1 roce-v2", "gs cm", A_BOTH,
	  RC_UC_UD " mcast-attach " RW_IMM
	  " fast-reg srq sg-gaps t10-pi local-inv odp direct-read" },
	{ "mlx5 raw Ethernet",
	  { { 0x01000000 }, MLX5, RDMA_DRIVER_MLX5 },
	  "raw-eth", "", "",
	  "kernel-verbs" },
	{ "mthca IB",
	  { { 0x00101017 }, BASIC | FAKE_MCAST | FAKE_ATOMICS | FAKE_SRQ | FAKE_UD_CSUM,
	    RDMA_DRIVER_MTHCA },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM " atomics srq ud-csum direct-read" },
	{ "qib IB",
	  { { 0x00101017 }, BASIC | FAKE_MCAST | FAKE_ATOMICS | FAKE_SRQ, RDMA_DRIVER_QIB },
	  "ib", "sm sa gs cm", A_IB,
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM " atomics srq direct-read" },
	{ "hfi1 OPA",
	  { { 0x00105037 }, FULL | FAKE_MCAST, RDMA_DRIVER_HFI1 },
	  "opa", "sm sa gs cm opa-mad", "ib-address opa-address af-ib",
	  RC_UC_UD " mcast-attach ib-multicast " RW_IMM
	  " atomics fast-reg srq local-inv direct-read" },
	{ "bnxt_re RoCE v1+v2",
	  { { 0x00a03005 }, FULL | FAKE_MASKED_ATOMICS, RDMA_DRIVER_BNXT_RE },
	  "roce-v1 roce-v2", "gs cm", A_BOTH,
	  RC_UD " " RW_IMM " atomics fast-reg srq local-inv direct-read" },
	{ "hns RoCE v1+v2",
	  { { 0x00a03005 }, FULL, RDMA_DRIVER_HNS },
	  "roce-v1 roce-v2", "gs cm", A_BOTH,
	  RC_UD " " RW_IMM " atomics fast-reg srq direct-read" },
	{ "hns RoCE v1",
	  { { 0x00203005 }, FULL, RDMA_DRIVER_HNS },
	  "roce-v1", "gs cm", A_V1,
	  RC_UD " " RW_IMM " atomics fast-reg srq direct-read" },
	{ "irdma RoCE v2",
	  { { 0x00803005 }, FAKE_USUAL, RDMA_DRIVER_IRDMA },
	  "roce-v2", "gs cm", A_V2,
	  RC_UD " mcast-attach " RW_IMM " fast-reg local-inv direct-read" },
	{ "irdma RoCE v2, with atomics",
	  { { 0x00803005 }, FULL | FAKE_MCAST | FAKE_MASKED_ATOMICS, RDMA_DRIVER_IRDMA },
	  "roce-v2", "gs cm", A_V2,
	  RC_UD " mcast-attach " RW_IMM " atomics fast-reg srq local-inv direct-read" },
	{ "irdma iWARP",
	  { { 0x00400008 }, RNIC | FAKE_MCAST_GROUPS | FAKE_ATOMICS,
	    RDMA_DRIVER_IRDMA, RDMA_NODE_RNIC },
	  "iwarp", "iw-cm", "tcp-address",
	  RC_RW " write-imm fast-reg local-inv" },
	{ "qedr RoCE v1+v2",
	  { { 0x00a03005 }, FULL, RDMA_DRIVER_QEDR },
	  "roce-v1 roce-v2", "gs cm", A_BOTH,
	  RC_RW " send-imm write-imm atomics fast-reg srq local-inv direct-read" },
	{ "qedr iWARP",
	  { { 0x00400008 }, FULL, RDMA_DRIVER_QEDR, RDMA_NODE_RNIC },
	  "iwarp", "iw-cm", "tcp-address",
	  RC_RW " fast-reg srq local-inv" },
	{ "ocrdma RoCE v1",
	  { { 0x00203005 }, BASIC | FAKE_FAST_REG | FAKE_SRQ, RDMA_DRIVER_OCRDMA },
	  "roce-v1", "gs cm", A_V1,
	  RC_UD " " RW_IMM " fast-reg srq local-inv direct-read" },
	{ "ocrdma RoCE v1+v2",
	  { { 0x00a03005 }, BASIC | FAKE_FAST_REG | FAKE_SRQ, RDMA_DRIVER_OCRDMA },
	  "roce-v1 roce-v2", "gs cm", A_BOTH,
	  RC_UD " " RW_IMM " fast-reg srq local-inv direct-read" },
	{ "cxgb4 iWARP",
	  { { 0x00400008 }, RNIC | FAKE_SRQ, RDMA_DRIVER_CXGB4, RDMA_NODE_RNIC },
	  "iwarp", "iw-cm", "tcp-address",
	  RC_RW " fast-reg srq local-inv" },
	{ "erdma iWARP",
	  { { 0x00400008 }, RNIC | FAKE_ATOMICS, RDMA_DRIVER_ERDMA, RDMA_NODE_RNIC },
	  "iwarp", "iw-cm", "tcp-address",
	  RC_RW " send-imm write-imm atomics fast-reg local-inv" },
	{ "erdma RoCE v2, partial",
	  { { 0x00803005 }, RNIC | FAKE_ATOMICS | FAKE_CREATE_AH, RDMA_DRIVER_ERDMA },
	  "roce-v2", "", A_V2,
	  RC_RW " send-imm write-imm atomics fast-reg local-inv direct-read" },
	{ "erdma RoCE v2",
	  { { 0x00803005 }, RNIC | FAKE_ATOMICS | FAKE_AH, RDMA_DRIVER_ERDMA },
	  "roce-v2", "gs cm", A_V2,
	  RC_UD " " RW_IMM " atomics fast-reg local-inv direct-read" },
	{ "efa",
	  { { 0x00000000 }, FAKE_USER_ONLY | FAKE_AH_SIZE,
	    RDMA_DRIVER_EFA, RDMA_NODE_UNSPECIFIED },
	  "efa", "", "",
	  "" },
	{ "usnic",
	  { { 0x02000000 }, FAKE_USER_ONLY, RDMA_DRIVER_USNIC, RDMA_NODE_USNIC_UDP },
	  "usnic-udp", "", "",
	  "" },
	{ "mana port 1, user space only",
	  { { 0x01803005 }, FAKE_USER_ONLY | FAKE_READ | FAKE_NO_MAD_SIZE, COMPAT_DRIVER_MANA },
	  "roce-v2 raw-eth", "", A_V2,
	  "" },
	{ "mana other ports, user space only",
	  { { 0x01000000 }, FAKE_USER_ONLY | FAKE_READ, COMPAT_DRIVER_MANA },
	  "raw-eth", "", "",
	  "" },
	{ "mana RNIC port 1",
	  { { 0x00803005 }, BASIC, COMPAT_DRIVER_MANA },
	  "roce-v2", "gs cm", A_V2,
	  "kernel-verbs ud" },
	{ "mana RNIC other ports",
	  { { 0x00802000 }, BASIC, COMPAT_DRIVER_MANA },
	  "roce-v2", "", "roce-v2-address grh-required",
	  "kernel-verbs ud" },
	{ "mana Ethernet device",
	  { { 0x01000000 }, BASIC, COMPAT_DRIVER_MANA },
	  "raw-eth", "", "",
	  "kernel-verbs" },
	{ "vmw_pvrdma RoCE v1",
	  { { 0x00203005 }, BASIC | FAKE_FAST_REG | FAKE_ATOMICS | FAKE_MASKED_ATOMICS,
	    RDMA_DRIVER_VMW_PVRDMA },
	  "roce-v1", "gs cm", A_V1,
	  RC_UD " " RW_IMM " atomics fast-reg local-inv direct-read" },
	{ "vmw_pvrdma RoCE v2",
	  { { 0x00803005 }, BASIC | FAKE_FAST_REG | FAKE_ATOMICS | FAKE_MASKED_ATOMICS,
	    RDMA_DRIVER_VMW_PVRDMA },
	  "roce-v2", "gs cm", A_V2,
	  RC_UD " " RW_IMM " atomics fast-reg local-inv direct-read" },
	{ "ionic RoCE v2",
	  { { 0x00803005 }, BASIC | FAKE_FAST_REG | FAKE_ATOMICS | FAKE_MASKED_ATOMICS,
	    COMPAT_DRIVER_IONIC },
	  "roce-v2", "gs cm", A_V2,
	  RC_UC_UD " " RW_IMM " atomics fast-reg local-inv direct-read" },
	{ "rxe",
	  { { 0x00803005 }, FULL | FAKE_MCAST, RDMA_DRIVER_RXE },
	  "roce-v2", "gs cm", A_V2,
	  RC_UC_UD " mcast-attach " RW_IMM " atomics fast-reg srq local-inv direct-read" },
	{ "siw",
	  { { 0x00400008 }, RNIC | FAKE_SRQ, RDMA_DRIVER_SIW, RDMA_NODE_RNIC },
	  "iwarp", "iw-cm", "tcp-address",
	  RC_RW " fast-reg srq local-inv direct-read" },
};

KUNIT_ARRAY_PARAM_DESC(mode, modes, name);

static void each_driver_mode(struct kunit *test)
{
	const struct driver_mode *mode = test->param_value;
	struct rdma_caps caps = rdma_port_caps(fake_device_for_test(test, &mode->shows), 1);

	KUNIT_EXPECT_STREQ(test, protocol_names(test, rdma_protocols(caps)), mode->protocols);
	KUNIT_EXPECT_STREQ(test, cap_names(test, rdma_mgmt_proto(caps)), mode->mgmt_proto);
	KUNIT_EXPECT_STREQ(test, cap_names(test, caps.bits & RDMA_CAPS_ADDRESSING),
			   mode->addressing);
	KUNIT_EXPECT_STREQ(test, cap_names(test, caps.bits & RDMA_CAPS_VERBS), mode->verbs);
}

/* Firmware, a hypervisor or a module parameter can take away any attribute, but no op. */
static void what_stock_modules_take_is_never_refused(struct kunit *test)
{
	const u32 ops = FAKE_USER_ONLY | FAKE_NO_MAD_SIZE | FAKE_AH | FAKE_ATTACH_MCAST;
	const struct driver_mode *mode = test->param_value;
	struct fake_spec least = mode->shows;
	struct ib_device *device;
	struct rdma_caps caps;

	least.features &= ops;
	device = fake_device_for_test(test, &least);
	caps = rdma_port_caps(device, 1);

	KUNIT_EXPECT_EQ(test, rdma_needs_met(caps, &ipoib_needs), rdma_protocol_ib(device, 1));
	KUNIT_EXPECT_STREQ(test, cap_names(test, rdma_mgmt_proto(caps)), mode->mgmt_proto);
	KUNIT_EXPECT_STREQ(test, cap_names(test, caps.bits & RDMA_CAPS_ADDRESSING),
			   mode->addressing);
	if (rdma_protocol_ib(device, 1))
		KUNIT_EXPECT_TRUE(test, cap_rc(caps) && cap_ib_cm(caps));
}

static int has_own_netdev(struct ib_device *device, u32 port, enum rdma_netdev_t type,
			  struct rdma_netdev_alloc_params *params)
{
	return -EOPNOTSUPP;
}

static void enhanced_ipoib_keeps_its_checksums(struct kunit *test)
{
	static const struct fake_spec mlx5 = {
		{ RDMA_CORE_PORT_IBA_IB }, MLX5 & ~FAKE_UD_TSO, RDMA_DRIVER_MLX5
	};
	struct ib_device *device = fake_device_for_test(test, &mlx5);

	KUNIT_EXPECT_FALSE(test, ipoib_has_checksums(device, rdma_port_caps(device, 1)));
	device->ops.rdma_netdev_get_params = has_own_netdev;
	KUNIT_EXPECT_TRUE(test, ipoib_has_checksums(device, rdma_port_caps(device, 1)));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(each_driver_mode, mode_gen_params),
	KUNIT_CASE_PARAM(what_stock_modules_take_is_never_refused, mode_gen_params),
	KUNIT_CASE(enhanced_ipoib_keeps_its_checksums),
	{}
};

static struct kunit_suite suite = { .name = "rdma_caps_drivers", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("The record of each in-tree driver's ports");
MODULE_LICENSE("GPL");
