// SPDX-License-Identifier: GPL-2.0
/* Which fields a QP's completions can give. The readers are inline, in rdma_wc.h. */

#include <rdma/rdma_wc.h>

#include "caps_priv.h"

#define ALL_FIELDS	((RDMA_WC_PKEY_INDEX << 1) - 1)

#define ON_UD		BIT(IB_QPT_UD)
#define ON_GSI		BIT(IB_QPT_GSI)

/* What RoCE drivers' completions get wrong, or leave out. */
static const struct wc_quirk {
	u32 driver_id;
	u32 qp_types;
	u32 unreported;
	bool wrong_type;
} wc_quirks[] = {
	/* It stores its hardware's code for the header type, not the core's. */
	{ RDMA_DRIVER_OCRDMA,	ON_UD | ON_GSI,	RDMA_WC_VLAN, .wrong_type = true },
	{ RDMA_DRIVER_BNXT_RE,	ON_UD,		RDMA_WC_VLAN },
	{ RDMA_DRIVER_ERDMA,	ON_UD | ON_GSI,	RDMA_WC_VLAN },
	{ COMPAT_DRIVER_MANA,	ON_UD | ON_GSI,	RDMA_WC_VLAN },
	/* It passes the hypervisor's flag on, but never writes the VLAN. */
	{ RDMA_DRIVER_VMW_PVRDMA, ON_UD | ON_GSI, RDMA_WC_VLAN },
	{ RDMA_DRIVER_QEDR,	ON_GSI,		RDMA_WC_SRC_QP | RDMA_WC_PATH },
	{}
};

static const struct wc_quirk *find_quirk(const struct ib_device *device, enum ib_qp_type qp_type)
{
	const struct wc_quirk *quirk = wc_quirks;

	while (quirk->qp_types &&
	       (quirk->driver_id != device->ops.driver_id || !(quirk->qp_types & BIT(qp_type))))
		quirk++;
	return quirk;
}

/* The protocols whose datagrams arrive. A port with only an SMI has LIDs but no protocol. */
static u32 datagram_protocols(struct rdma_caps caps)
{
	return rdma_protocols(caps) & (PROTOS_WITH_LID | RDMA_PROTOS_ROCE) ?:
	       cap_ib_address(caps) ? BIT(RDMA_PROTO_IB) : 0;
}

/* Why a QP cannot give one field, or NULL if it can. */
static const char *why_not(const struct ib_device *device, struct rdma_caps caps,
			   enum ib_qp_type qp_type, u32 field)
{
	u64 datagram_cap = caps_for_qp_type(qp_type) & ~(RDMA_CAP_RC | RDMA_CAP_UC);
	bool roce = rdma_protocols(caps) & RDMA_PROTOS_ROCE;

	if (field & ~ALL_FIELDS)
		return "there is no such field";
	if (!datagram_cap)
		return "only a datagram QP's completions tell of the sender";
	if (!(caps.bits & datagram_cap) || !datagram_protocols(caps))
		return "the port has no QP of this type";
	if (field == RDMA_WC_PKEY_INDEX && qp_type != IB_QPT_GSI)
		return "only QP1 reports the P_Key index";
	if (field & (RDMA_WC_SL | RDMA_WC_PATH_BITS) && roce)
		return "only InfiniBand and OPA have a service level and path bits";
	if (field & (RDMA_WC_DST_ADDR | RDMA_WC_VLAN) && !roce)
		return "only RoCE has a VLAN, and a destination in every packet";
	if (field & find_quirk(device, qp_type)->unreported)
		return field == RDMA_WC_VLAN ? "the driver does not report the VLAN" :
					       "the driver does not report the source QP";
	return NULL;
}

static void find_refusals(const struct ib_device *device, struct rdma_caps caps,
			  enum ib_qp_type qp_type, u32 fields, struct rdma_wc_refusal *refusal)
{
	for (; fields; fields &= fields - 1) {
		u32 field = fields & -fields;
		const char *cause = why_not(device, caps, qp_type, field);

		if (cause) {
			refusal->fields |= field;
			refusal->cause = refusal->cause ?: cause;
		}
	}
}

static u32 link_mask(struct rdma_caps caps, enum ib_qp_type qp_type)
{
	struct rdma_ud_path mask = { .pkey_index = qp_type == IB_QPT_GSI ? U16_MAX : 0 };

	if (!(rdma_protocols(caps) & RDMA_PROTOS_ROCE)) {
		mask.sl = U8_MAX;
		mask.path_bits = U8_MAX;
	}
	return mask.link;
}

/**
 * rdma_wc_reader_init() - declare the fields that a ULP wants from completions
 * @reader: set up. After an error it refuses every read.
 * @device: the device, which must outlive @reader
 * @port: the port
 * @qp_type: the type of the QPs; one reader serves all those of a port
 * @fields: &enum rdma_wc_field bits
 * @refusal: gets every field that is refused, and a cause; may be NULL
 *
 * @reader must not be moved or copied until rdma_wc_reader_destroy().
 *
 * Context: Process context, but not an &struct ib_event_handler.
 * Return: 0; -EOPNOTSUPP if such a QP cannot give a field; -EINVAL if a bit is
 * no field; -ENODEV if the port is unknown; -ENOMEM.
 */
int rdma_wc_reader_init(struct rdma_wc_reader *reader, struct ib_device *device, u32 port,
			enum ib_qp_type qp_type, u32 fields, struct rdma_wc_refusal *refusal)
{
	struct rdma_caps caps = rdma_port_caps(device, port);
	struct rdma_wc_refusal unwanted;
	unsigned long protocols, protocol;

	might_sleep();
	memset(reader, 0, sizeof(*reader));
	refusal = refusal ?: &unwanted;
	*refusal = (struct rdma_wc_refusal){};

	if (!caps.bits) {
		*refusal = (struct rdma_wc_refusal){ fields, "the port is unknown" };
		return -ENODEV;
	}
	find_refusals(device, caps, qp_type, fields, refusal);
	if (refusal->fields)
		return fields & ~ALL_FIELDS ? -EINVAL : -EOPNOTSUPP;
	if (!fields)
		return 0;

	/* Elsewhere a header has one layout, so there is nothing to tell apart. */
	if (rdma_protocols(caps) & BIT(RDMA_PROTO_ROCE_V2)) {
		reader->own = rdma_wc_own_get(device, port);
		if (!reader->own) {
			*refusal = (struct rdma_wc_refusal){ fields, "out of memory" };
			return -ENOMEM;
		}
	}

	protocols = datagram_protocols(caps) | BIT(RDMA_PROTO_UNSPEC);
	for_each_set_bit(protocol, &protocols, ARRAY_SIZE(reader->fields))
		reader->fields[protocol] = fields;
	reader->link_mask = link_mask(caps, qp_type);
	if (!find_quirk(device, qp_type)->wrong_type)
		reader->type_flag = IB_WC_WITH_NETWORK_HDR_TYPE;
	if (!(find_quirk(device, qp_type)->unreported & RDMA_WC_VLAN))
		reader->vlan_flag = IB_WC_WITH_VLAN;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_wc_reader_init);

/**
 * rdma_wc_reader_destroy() - release a reader, once its CQs are no longer polled
 * @reader: from rdma_wc_reader_init(), whether that succeeded or not; or zeroed
 *
 * Context: Process context, but not an &struct ib_event_handler.
 */
void rdma_wc_reader_destroy(struct rdma_wc_reader *reader)
{
	if (reader->own)
		rdma_wc_own_put(reader->own);
	memset(reader, 0, sizeof(*reader));
}
EXPORT_SYMBOL_GPL(rdma_wc_reader_destroy);
