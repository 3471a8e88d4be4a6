// SPDX-License-Identifier: GPL-2.0
/*
 * Settling a header that reads both as IPv4 and as IPv6 or a GRH, by the port's
 * own addresses. The GID table has a lock, so each reader keeps a summary.
 *
 * The two readings overlap like this:
 *
 *	byte	20	24   26	   28  29     30	32	36
 *	IPv4	0x45..	id   frag  ttl UDP    checksum	source	destination
 *	IPv6	source	destination's prefix		its interface id
 */

#include <rdma/ib_cache.h>

#include "wc.h"

static DEFINE_MUTEX(wc_own_mutex);

/* RoCE v2 is UDP, and is never fragmented. */
static bool mimics_ipv4(const union ib_gid *dgid)
{
	const __be16 *frag_off = (const __be16 *)&dgid->raw[2];

	return !(*frag_off & ~htons(IP_DF)) && dgid->raw[5] == IPPROTO_UDP;
}

/* Once there are too many to list, any prefix may be the port's. */
static bool has_prefix(const struct rdma_wc_own *own, __be64 prefix)
{
	/* Pairs with learn(), so that each prefix counted is complete. */
	u32 count = smp_load_acquire(&own->prefix_count);

	if (count > RDMA_WC_MAX_PREFIXES)
		return true;
	while (count--)
		if (own->prefixes[count] == prefix)
			return true;
	return false;
}

static void learn(struct rdma_wc_own *own, const union ib_gid *gid)
{
	const struct in6_addr *address = (const struct in6_addr *)gid;

	lockdep_assert_held(&wc_own_mutex);

	if (ipv6_addr_v4mapped(address)) {
		set_bit(__rdma_wc_ipv4_hash(address->s6_addr32[3]), own->ipv4_hashes);
	} else if (mimics_ipv4(gid) && !has_prefix(own, gid->global.subnet_prefix)) {
		if (own->prefix_count < RDMA_WC_MAX_PREFIXES)
			own->prefixes[own->prefix_count] = gid->global.subnet_prefix;
		/* Pairs with has_prefix(). */
		smp_store_release(&own->prefix_count, own->prefix_count + 1);
	}
}

static void learn_table(struct rdma_wc_own *own)
{
	struct ib_device *device = own->handler.device;
	union ib_gid gid;
	int index;

	mutex_lock(&wc_own_mutex);
	for (index = 0; index < ib_port_immutable_read(device, own->port)->gid_tbl_len; index++)
		if (!rdma_query_gid(device, own->port, index, &gid))
			learn(own, &gid);
	mutex_unlock(&wc_own_mutex);
}

/* ib_core delivers this one synchronously, as it adds the GID, and never drops it. */
static void gid_changed(struct ib_event_handler *handler, struct ib_event *event)
{
	struct rdma_wc_own *own = container_of(handler, struct rdma_wc_own, handler);

	if (event->event == IB_EVENT_GID_CHANGE && event->element.port_num == own->port)
		learn_table(own);
}

void rdma_wc_own_watch(struct rdma_wc_own *own, struct ib_device *device, u32 port)
{
	own->port = port;
	INIT_IB_EVENT_HANDLER(&own->handler, device, gid_changed);
	ib_register_event_handler(&own->handler);
	learn_table(own);
}

void rdma_wc_own_unwatch(struct rdma_wc_own *own)
{
	ib_unregister_event_handler(&own->handler);
}

/* Exported for the inline readers alone. Returns IPv4's layout, @rival or -ENOTUNIQ. */
int __rdma_wc_settle(const struct rdma_wc_own *own, const union rdma_network_hdr *hdr, int rival)
{
	const union ib_gid *dgid = &hdr->ibgrh.dgid;
	const struct iphdr *ip = &hdr->roce4grh;
	bool may_be_ipv4, own_rival, group_rival;

	if (!mimics_ipv4(dgid))
		return rival;

	may_be_ipv4 = test_bit(__rdma_wc_ipv4_hash(ip->daddr), own->ipv4_hashes) ||
		      ipv4_is_multicast(ip->daddr);
	own_rival = has_prefix(own, dgid->global.subnet_prefix);
	group_rival = dgid->raw[0] == 0xff;

	if (may_be_ipv4 && !own_rival && !group_rival)
		return __RDMA_WC_IPV4;
	if (own_rival && !may_be_ipv4)
		return rival;

	/* A checksum alone does not do: some hardware zeroes it, and IPv6 can happen to fit it. */
	if (ip_fast_csum(ip, sizeof(*ip) / 4))
		return ip->check ? rival : -ENOTUNIQ;
	return !own_rival && (may_be_ipv4 || !group_rival) ? __RDMA_WC_IPV4 : -ENOTUNIQ;
}
EXPORT_SYMBOL_GPL(__rdma_wc_settle);
