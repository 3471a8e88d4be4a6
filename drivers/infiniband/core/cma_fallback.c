// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing the RoCE version by what the peer answers on.
 *
 * The choice is the last step of resolving an address, so a ULP never sees its source GID
 * change. While a probe runs, the id goes back to RDMA_CM_ADDR_QUERY, and afterwards the
 * address handler runs again. All the ids for one peer share one probe and its result.
 */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_probe.h>

#include "cma_caps.h"

#define CMA_MAX_PEERS		1024
#define CMA_PEER_LIFETIME	(10 * HZ)
#define CMA_MAX_PROBES		64
/* Silent peers can fill every place. Those behind them go on as if silent too. */
#define CMA_MAX_QUEUE_TIME	HZ

/* Without padding, to be hashed and compared as bytes. */
struct cma_peer_key {
	u64 net_cookie;
	union ib_gid src;
	union ib_gid dst;
	u32 device_index;
	u32 port;
	s64 ifindex;
};

struct cma_peer {
	struct cma_peer_key key;
	struct hlist_node hash;
	struct list_head age;		/* in cma_known_peers, or empty until the probe ends */
	unsigned long since;
	u32 answers;
	bool logged;

	/* Until the probe ends. Both pointers are referenced. */
	struct list_head waits;
	struct work_struct work;
	struct net *net;
	struct ib_device *device;
};

/* The lock covers the next three, and each peer's lists, @since, @answers and @logged. */
static DEFINE_MUTEX(cma_peers_lock);
static DEFINE_HASHTABLE(cma_peers, 8);
static LIST_HEAD(cma_known_peers);	/* the oldest first */
static unsigned int cma_peer_count;
static struct workqueue_struct *cma_probe_wq;

static void cma_forget_peer(struct cma_peer *peer)
{
	hash_del(&peer->hash);
	list_del(&peer->age);
	cma_peer_count--;
	kfree(peer);
}

/* Forget what is out of date, and then the oldest until no more than @keep are left. */
static void cma_trim_peers(unsigned int keep)
{
	struct cma_peer *peer, *next;

	lockdep_assert_held(&cma_peers_lock);
	list_for_each_entry_safe(peer, next, &cma_known_peers, age) {
		if (cma_peer_count <= keep &&
		    time_in_range_open(jiffies, peer->since, peer->since + CMA_PEER_LIFETIME))
			break;
		cma_forget_peer(peer);
	}
}

static int cma_probe_peer(const struct cma_peer *peer, struct rdma_probe_result *result)
{
	struct sockaddr_in6 src = { .sin6_family = AF_INET6 }, dst = src;
	const struct rdma_route_query query = {
		.net		= peer->net,
		.dst		= (struct sockaddr *)&dst,
		.src		= (struct sockaddr *)&src,
		.ifindex	= peer->key.ifindex,
		.device		= peer->device,
		.port		= peer->key.port,
	};
	struct rdma_route_result route;
	int err;

	if (time_after(jiffies, peer->since + CMA_MAX_QUEUE_TIME))
		return -EBUSY;

	memcpy(&src.sin6_addr, &peer->key.src, sizeof(src.sin6_addr));
	memcpy(&dst.sin6_addr, &peer->key.dst, sizeof(dst.sin6_addr));
	err = rdma_route_get(&query, &route) ?: rdma_route_probe(&query, &route, result);
	rdma_route_put(&route);
	return err;
}

static void cma_probe_work(struct work_struct *work)
{
	struct cma_peer *peer = container_of(work, struct cma_peer, work);
	struct rdma_probe_result result = {};
	struct cma_peer_wait *wait, *next;
	int err = cma_probe_peer(peer, &result);

	put_device(&peer->device->dev);
	put_net(peer->net);

	mutex_lock(&cma_peers_lock);
	list_for_each_entry_safe(wait, next, &peer->waits, node) {
		list_del_init(&wait->node);
		wait->answers = result.answers;
		queue_work(wait->wq, &wait->resume);
	}
	peer->answers = result.answers;
	peer->since = jiffies;
	list_add_tail(&peer->age, &cma_known_peers);
	if (err)
		cma_forget_peer(peer);
	mutex_unlock(&cma_peers_lock);
}

/* Sets @key, whether the id's peer is in the table or not. */
static struct cma_peer *cma_find_peer(const struct rdma_cm_id *id, struct cma_peer_key *key)
{
	const struct rdma_dev_addr *dev_addr = &id->route.addr.dev_addr;
	struct cma_peer *peer;

	*key = (struct cma_peer_key){
		.net_cookie	= dev_addr->net->net_cookie,
		.src		= dev_addr->sgid_attr->gid,
		.device_index	= id->device->index,
		.port		= id->port_num,
		.ifindex	= dev_addr->bound_dev_if,
	};
	rdma_ip2gid((struct sockaddr *)&id->route.addr.dst_addr, &key->dst);

	cma_trim_peers(CMA_MAX_PEERS);
	hash_for_each_possible(cma_peers, peer, hash, jhash(key, sizeof(*key), 0))
		if (!memcmp(&peer->key, key, sizeof(*key)))
			return peer;
	return NULL;
}

/* Returns NULL if there is no room. */
static struct cma_peer *cma_start_probe(const struct rdma_cm_id *id, const struct cma_peer_key *key)
{
	struct cma_peer *peer;

	cma_trim_peers(CMA_MAX_PEERS - 1);
	peer = cma_peer_count < CMA_MAX_PEERS ? kzalloc(sizeof(*peer), GFP_KERNEL) : NULL;
	if (!peer)
		return NULL;

	peer->key = *key;
	peer->since = jiffies;
	peer->net = get_net(id->route.addr.dev_addr.net);
	peer->device = id->device;
	get_device(&peer->device->dev);
	INIT_LIST_HEAD(&peer->age);
	INIT_LIST_HEAD(&peer->waits);
	INIT_WORK(&peer->work, cma_probe_work);
	hash_add(cma_peers, &peer->hash, jhash(key, sizeof(*key), 0));
	cma_peer_count++;
	queue_work(cma_probe_wq, &peer->work);
	return peer;
}

/* The handler may free the id. */
static void cma_resume(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, wait.resume);
	struct rdma_addr *addr = &id->priv.id.route.addr;
	struct sockaddr_storage src = addr->src_addr;

	id->wait.handler(0, (struct sockaddr *)&src, &addr->dev_addr, &id->priv);
}

/* Fails if the id's owner has gone on to the route without waiting for the event. */
static bool cma_reopen_query(struct rdma_id_private *id_priv)
{
	bool resolved;

	spin_lock_irq(&id_priv->lock);
	resolved = id_priv->state == RDMA_CM_ADDR_RESOLVED;
	if (resolved)
		id_priv->state = RDMA_CM_ADDR_QUERY;
	spin_unlock_irq(&id_priv->lock);
	return resolved;
}

/* Returns whether the id has to wait. If not, its wait has the answers, or none. */
static bool cma_ask_peer(struct rdma_id_private *id_priv, cma_addr_handler *handler,
			 struct workqueue_struct *wq)
{
	struct cma_peer_wait *wait = &to_cma_id(id_priv)->wait;
	struct cma_peer_key key;
	struct cma_peer *peer;
	bool waits;

	mutex_lock(&cma_peers_lock);
	peer = cma_find_peer(&id_priv->id, &key) ?: cma_start_probe(&id_priv->id, &key);
	waits = peer && list_empty(&peer->age) && cma_reopen_query(id_priv);
	wait->answers = peer ? peer->answers : 0;
	if (waits) {
		wait->handler = handler;
		wait->wq = wq;
		INIT_WORK(&wait->resume, cma_resume);
		list_add_tail(&wait->node, &peer->waits);
	}
	mutex_unlock(&cma_peers_lock);
	return waits;
}

/* As rdma_addr_cancel(): afterwards the handler is not running, and will not run. */
void cma_cancel_peer_wait(struct rdma_id_private *id_priv)
{
	struct cma_peer_wait *wait = &to_cma_id(id_priv)->wait;

	if (!wait->handler)
		return;

	mutex_lock(&cma_peers_lock);
	list_del_init(&wait->node);
	mutex_unlock(&cma_peers_lock);
	cancel_work_sync(&wait->resume);
}

/* The row of the same address and netdev, in the other RoCE version. */
static const struct ib_gid_attr *cma_find_sibling_gid(const struct ib_gid_attr *attr)
{
	enum ib_gid_type gid_type = attr->gid_type == IB_GID_TYPE_ROCE ?
				    IB_GID_TYPE_ROCE_UDP_ENCAP : IB_GID_TYPE_ROCE;
	const struct ib_gid_attr *sibling;
	struct net_device *ndev;

	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr);
	if (IS_ERR(ndev))
		sibling = ERR_CAST(ndev);
	else
		sibling = rdma_find_gid_by_port(attr->device, &attr->gid, gid_type, attr->port_num,
						ndev);
	rcu_read_unlock();
	return sibling;
}

/* Once for each probe: under a rate limit, one peer's many connections would hide the next peer. */
static void cma_log_fallback(const struct rdma_cm_id *id, enum rdma_protocol from, u32 answers)
{
	const struct rdma_probe_result result = { RDMA_PROBE_MISMATCH, from, answers, answers };
	char text[RDMA_PROBE_TEXT_LEN];
	struct cma_peer_key key;
	struct cma_peer *peer;

	mutex_lock(&cma_peers_lock);
	peer = cma_find_peer(id, &key);
	if (!peer || !peer->logged)
		ibdev_info(id->device, "port %u falls back for %pISc: %s\n", id->port_num,
			   &id->route.addr.dst_addr, rdma_probe_text(&result, text, sizeof(text)));
	if (peer)
		peer->logged = true;
	mutex_unlock(&cma_peers_lock);
}

/*
 * Give the id the other version's GID if the port may fall back and the peer answers on that
 * alone. Behind a gateway v1 stays only if the peer answers on it, or if there is no v2 GID:
 * the gateway may be the peer itself. A named version never changes.
 *
 * Returns -EINPROGRESS if @handler, which is the caller, will run again on @wq.
 */
int cma_choose_version(struct rdma_id_private *id_priv, cma_addr_handler *handler,
		       struct workqueue_struct *wq)
{
	struct cma_peer_wait *wait = &to_cma_id(id_priv)->wait;
	struct rdma_cm_id *id = &id_priv->id;
	struct rdma_dev_addr *dev_addr = &id->route.addr.dev_addr;
	const struct ib_gid_attr *other;
	enum rdma_protocol own;
	bool unroutable;

	if (!cma_is_roce_gid(dev_addr->sgid_attr))
		return 0;

	own = dev_addr->sgid_attr->gid_type == IB_GID_TYPE_ROCE ? RDMA_PROTO_ROCE_V1 :
								  RDMA_PROTO_ROCE_V2;
	unroutable = own == RDMA_PROTO_ROCE_V1 && cma_peer_is_behind_gateway(id_priv);
	if (to_cma_id(id_priv)->protocol)
		return unroutable ? -ENETUNREACH : 0;
	if (!unroutable && (!rdma_port_fallback(id->device, id->port_num) || cma_peer_is_group(id)))
		return 0;

	other = cma_find_sibling_gid(dev_addr->sgid_attr);
	if (IS_ERR(other))
		return 0;

	if (!wait->handler && cma_ask_peer(id_priv, handler, wq)) {
		rdma_put_gid_attr(other);
		return -EINPROGRESS;
	}

	if (!(wait->answers & BIT(own)) && (wait->answers || unroutable)) {
		if (!unroutable)
			cma_log_fallback(id, own, wait->answers);
		id_priv->gid_type = other->gid_type;
		swap(dev_addr->sgid_attr, other);
	}
	rdma_put_gid_attr(other);
	return 0;
}

int cma_fallback_init(void)
{
	cma_probe_wq = alloc_workqueue("rdma_cm_probe", WQ_UNBOUND, CMA_MAX_PROBES);
	return cma_probe_wq ? 0 : -ENOMEM;
}

/* No id is left. */
void cma_fallback_exit(void)
{
	if (cma_probe_wq)
		destroy_workqueue(cma_probe_wq);
	mutex_lock(&cma_peers_lock);
	cma_trim_peers(0);
	mutex_unlock(&cma_peers_lock);
}
