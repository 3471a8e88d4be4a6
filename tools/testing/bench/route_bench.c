// SPDX-License-Identifier: GPL-2.0
/* Finding the source GID for the address "to=", or the best one if there is no destination. */

#include <linux/inet.h>
#include <linux/module.h>
#include <net/ipv6.h>
#include <net/route.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_cm.h>
#include <rdma/rdma_route.h>

#include "bench.h"

#define TRIES	3

static char *to;
module_param(to, charp, 0);

static struct sockaddr_storage destination;
static struct rdma_route_query query = { .net = &init_net };

/* Each way returns the row that it found, after letting go of it, or NULL. */
static noinline const struct ib_gid_attr *by_route(void)
{
	const struct ib_gid_attr *row;
	struct rdma_route_result route;

	rdma_route_get(&query, &route);
	row = route.sgid_attr;
	rdma_route_put(&route);
	return row;
}

static struct dst_entry *look_up_route(struct in6_addr *src)
{
	struct flowi6 fl6 = {};
	struct dst_entry *entry;

	if (destination.ss_family == AF_INET) {
		const struct sockaddr_in *sin = (struct sockaddr_in *)&destination;
		struct flowi4 fl4 = { .daddr = sin->sin_addr.s_addr };
		struct rtable *rt = ip_route_output_key(query.net, &fl4);

		ipv6_addr_set_v4mapped(fl4.saddr, src);
		return IS_ERR(rt) ? ERR_CAST(rt) : &rt->dst;
	}

	fl6.daddr = ((struct sockaddr_in6 *)&destination)->sin6_addr;
	entry = ip6_dst_lookup_flow(query.net, NULL, &fl6, NULL);
	*src = fl6.saddr;
	return entry;
}

static bool is_up(const struct net_device *ndev)
{
	return netif_running(ndev) && netif_carrier_ok(ndev);
}

static const struct ib_gid_attr *find_row(struct ib_device *device, struct net_device *ndev,
					  const struct in6_addr *src)
{
	const struct ib_gid_attr *row;
	u32 port;

	rdma_for_each_port(device, port) {
		row = rdma_find_gid_by_port(device, (const union ib_gid *)src,
					    IB_GID_TYPE_ROCE_UDP_ENCAP, port, ndev);
		if (!IS_ERR(row)) {
			rdma_put_gid_attr(row);
			return row;
		}
	}
	return NULL;
}

/* The shortest way for a caller that knows it wants RoCE v2, on a netdev or its VLAN. */
static noinline const struct ib_gid_attr *by_look_up(void)
{
	const struct ib_gid_attr *row = NULL;
	struct ib_device *device;
	struct dst_entry *entry;
	struct net_device *ndev;
	struct in6_addr src;

	entry = look_up_route(&src);
	if (IS_ERR(entry))
		return NULL;

	ndev = entry->dev;
	device = ib_device_get_by_netdev(rdma_vlan_dev_real_dev(ndev) ?: ndev, RDMA_DRIVER_UNKNOWN);
	if (device) {
		if (is_up(ndev) && rdma_dev_access_netns(device, query.net))
			row = find_row(device, ndev, &src);
		ib_device_put(device);
	}
	dst_release(entry);
	return row;
}

static int cm_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	WARN_ON(event->event != RDMA_CM_EVENT_ADDR_RESOLVED);
	complete(id->context);
	return 0;
}

static noinline const struct ib_gid_attr *by_cm(void)
{
	const struct ib_gid_attr *row = NULL;
	DECLARE_COMPLETION_ONSTACK(done);
	struct rdma_cm_id *id;

	id = rdma_create_id(query.net, cm_event, &done, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return NULL;

	if (!rdma_resolve_addr(id, NULL, query.dst, MSEC_PER_SEC)) {
		wait_for_completion(&done);
		row = id->route.addr.dev_addr.sgid_attr;
	}
	rdma_destroy_id(id);
	return row;
}

/* As in rdma_route_get(): a global address before a link-local one, and IPv4 before IPv6. */
enum rank { RANK_IPV4, RANK_IPV6, RANK_LINK_LOCAL, RANK_UNUSABLE };

static enum rank rank_row(const struct ib_gid_attr *row)
{
	struct in6_addr *address = (struct in6_addr *)&row->gid;
	struct net_device *ndev;
	bool usable;

	if (row->gid_type != IB_GID_TYPE_ROCE_UDP_ENCAP)
		return RANK_UNUSABLE;

	rcu_read_lock();
	ndev = rcu_dereference(row->ndev);
	usable = ndev && net_eq(dev_net(ndev), query.net) && is_up(ndev);
	rcu_read_unlock();

	if (!usable)
		return RANK_UNUSABLE;
	if (ipv6_addr_v4mapped(address))
		return RANK_IPV4;
	return rdma_link_local_addr(address) ? RANK_LINK_LOCAL : RANK_IPV6;
}

/* Read the table as far as a row that none can better. */
static noinline const struct ib_gid_attr *by_scan(void)
{
	int slots = ib_port_immutable_read(query.device, 1)->gid_tbl_len;
	const struct ib_gid_attr *row, *best = NULL;
	enum rank rank, best_rank = RANK_UNUSABLE;

	for (int index = 0; index < slots && best_rank != RANK_IPV4; index++) {
		row = rdma_get_gid_attr(query.device, 1, index);
		if (IS_ERR(row))
			continue;

		rank = rank_row(row);
		if (rank < best_rank) {
			best_rank = rank;
			best = row;
		}
		rdma_put_gid_attr(row);
	}
	return best;
}

static __always_inline bool row_is_gone(const struct ib_gid_attr *row)
{
	bool gone;

	rcu_read_lock();
	gone = IS_ERR(rdma_read_gid_attr_ndev_rcu(row));
	rcu_read_unlock();
	return gone;
}

static noinline __noclone void count_stale(const struct rdma_route_result *route)
{
	bench_agree("stale", row_is_gone(route->sgid_attr) == rdma_route_stale(route));
	bench_pair("stale", 1, 100, bench_branch(!row_is_gone(route->sgid_attr)),
		   bench_branch(!rdma_route_stale(route)));
}

/* The route that is held meanwhile keeps its row from being freed, so pointers can be compared. */
static int count_routes(void)
{
	struct rdma_route_result route;
	int err = rdma_route_get(&query, &route);

	if (err)
		return err;

	pr_info("bench: index %u\n", route.sgid_attr->index);
	if (query.dst) {
		bench_agree("look_up", by_look_up() == route.sgid_attr);
		bench_pair("look_up", TRIES, 1, by_look_up(), by_route());
		bench_agree("cm", by_cm() == route.sgid_attr);
		bench_pair("cm", TRIES, 1, by_cm(), by_route());
	} else {
		bench_agree("scan", by_scan() == route.sgid_attr);
		bench_pair("scan", TRIES, 1, by_scan(), by_route());
	}
	bench_agree("route", by_route() == route.sgid_attr);
	count_stale(&route);
	rdma_route_put(&route);
	return 0;
}

static int __init route_bench_init(void)
{
	int err;

	/* Otherwise whether a woken worker preempts this task varies between runs. */
	sched_set_fifo(current);

	if (to) {
		query.dst = (struct sockaddr *)&destination;
		err = inet_pton_with_scope(query.net, AF_UNSPEC, to, NULL, &destination);
		if (err)
			return err;
		return count_routes();
	}

	query.device = bench_get_device("rxe0");
	if (!query.device)
		return -ENODEV;
	err = count_routes();
	ib_device_put(query.device);
	return err;
}
module_init(route_bench_init);

static void __exit route_bench_exit(void)
{
}
module_exit(route_bench_exit);

MODULE_DESCRIPTION("Instruction counts of routes");
MODULE_LICENSE("GPL");
