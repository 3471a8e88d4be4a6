/* SPDX-License-Identifier: GPL-2.0 */
/* What a probe sends, when it sends it, and what the answers mean. */
#ifndef CAPS_RULES_PROBE_H
#define CAPS_RULES_PROBE_H

#include <rdma/rdma_probe.h>

#include "rules.h"

#define CAPS_GSI_QPN		1
#define CAPS_GSI_QKEY		0x80010000
#define CAPS_SA_CLASS		0x03
#define CAPS_SA_VERSION		2
/* The last of the vendors' classes, under the OpenFabrics Alliance's OUI. */
#define CAPS_PROBE_CLASS	0x4f
#define CAPS_PROBE_VERSION	1
#define CAPS_PROBE_OUI		0x001405

/* ARP and neighbour discovery ask once a second, so this gives the third try its time. */
#define CAPS_NEIGHBOUR_MS	2200
/* The most packets that one round of questions sends by one protocol. */
#define CAPS_MAX_TRIES		7

/* An InfiniBand path, as the subnet administrator has it. */
struct caps_path_record {
	__be64 service_id;
	union ib_gid dgid;
	union ib_gid sgid;
	__be16 dlid;
	__be16 slid;
	u8 flow_label[3];
	u8 hop_limit;
	u8 traffic_class;
	u8 reversible_count;
	__be16 pkey;
	u8 qos_class;
	u8 sl;			/* the low 4 bits */
	u8 mtu;			/* the low 6 bits of this and the next two */
	u8 rate;
	u8 lifetime;
	u8 reserved[7];
};

/* A management datagram. */
struct caps_mad {
	u8 base_version;
	u8 class;
	u8 class_version;
	u8 method;
	__be16 status;
	__be16 class_specific;
	__be64 tid;
	__be16 attribute;
	__be16 reserved;
	__be32 modifier;
	u8 rmpp_version;
	u8 rmpp_type;
	u8 rmpp_flags;
	u8 rmpp_rest[9];
	__be32 oui;		/* of a vendor's class; the rest is the SA's */
	u8 sa_header[8];
	__be64 components;
	struct caps_path_record path;
	u8 padding[136];
};

static_assert(sizeof(struct caps_mad) == 256, "a management datagram has one length");

/* A round of questions to one peer. Times are in milliseconds, from any start. */
struct caps_round {
	enum rdma_protocol wanted;
	u32 asked;
	u32 answers;
	u32 tries_left;
	u32 interval;
	u32 last_try;
	u32 next_try;
};

void caps_format_probe(struct caps_mad *request, u64 nonce);
void caps_format_path_query(struct caps_mad *request, u64 nonce, const union ib_gid *sgid,
			    const union ib_gid *dgid, u16 pkey);
bool caps_mad_answers(const struct caps_mad *reply, size_t len, const struct caps_mad *request);
bool caps_read_path(const struct caps_mad *reply, struct rdma_endpoint *peer, u8 *sl);

u32 caps_probed_protocols(struct rdma_caps caps);
struct caps_round caps_round_start(u32 protocols, enum rdma_protocol wanted, u32 now);
bool caps_round_is_over(const struct caps_round *round, u32 now);
u32 caps_round_due(struct caps_round *round, u32 now);
void caps_round_note(struct caps_round *round, enum rdma_protocol protocol, u32 now);
struct rdma_probe_result caps_round_verdict(const struct caps_round *round);

bool caps_can_fall_back(struct rdma_caps caps);
int caps_parse_switch(const char *text, size_t len);

#endif /* CAPS_RULES_PROBE_H */
