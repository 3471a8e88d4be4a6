// SPDX-License-Identifier: GPL-2.0
/* Which ports an RDMA CM id may bind to, and with which protocol. */

#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_route.h>

#include "cma_caps.h"
#include "cma_priv.h"

#define CM_PROTOCOLS	(BIT(RDMA_PROTO_IB) | BIT(RDMA_PROTO_OPA) | RDMA_PROTOS_ROCE | \
			 BIT(RDMA_PROTO_IWARP))

/*
 * Stock ib_core reads struct rdma_id_private, so it stays as it is, at the
 * address that kfree() gets. @protocol and @needs change under @priv.lock while
 * the id is idle, and are immutable after that.
 */
struct cma_caps_id {
	struct rdma_id_private priv;
	enum rdma_protocol protocol;
	struct rdma_needs needs;	/* none if it has no name */
	const struct sockaddr *expected_dst;	/* only while a source is being bound */
};

static_assert(!offsetof(struct cma_caps_id, priv));

static struct cma_caps_id *wishes(const struct rdma_id_private *id_priv)
{
	return container_of(id_priv, struct cma_caps_id, priv);
}

/* A listener's ids, one for each device and each connection, have its needs. */
struct rdma_id_private *cma_caps_alloc_id(const struct rdma_id_private *parent)
{
	struct cma_caps_id *id = kzalloc(sizeof(*id), GFP_KERNEL);

	if (!id)
		return NULL;
	if (parent)
		id->needs = wishes(parent)->needs;
	return &id->priv;
}

static int set_while_idle(struct rdma_cm_id *id, void *wish, const void *value, size_t size)
{
	struct rdma_id_private *id_priv = container_of(id, struct rdma_id_private, id);
	unsigned long flags;
	int err = -EALREADY;

	spin_lock_irqsave(&id_priv->lock, flags);
	if (id_priv->state == RDMA_CM_IDLE) {
		memcpy(wish, value, size);
		err = 0;
	}
	spin_unlock_irqrestore(&id_priv->lock, flags);
	return err;
}

/**
 * rdma_set_protocol() - make one connection use another protocol than the default
 * @id: an id that is not yet bound and will not listen
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default again
 * @cred: whose wish this is, or NULL for the kernel's own
 *
 * Binding then passes over ports that lack @protocol, and fails with
 * -EOPNOTSUPP if only such ports have the address. Resolving an address behind
 * a gateway fails with -ENETUNREACH if @protocol is not routable.
 * rdma_listen() fails with -EINVAL: a passive QP follows the packet.
 *
 * Context: Process context if @cred is given, else any.
 * Return: 0; -EINVAL if @protocol is not one; -EOPNOTSUPP if it has no
 * connection manager; -EPERM if @cred lacks CAP_NET_ADMIN in the initial user
 * namespace; -EALREADY if @id is no longer idle.
 */
int rdma_set_protocol(struct rdma_cm_id *id, enum rdma_protocol protocol, const struct cred *cred)
{
	struct cma_caps_id *caps_id = container_of(id, struct cma_caps_id, priv.id);

	if (protocol >= RDMA_PROTO_COUNT)
		return -EINVAL;
	if (protocol && !(CM_PROTOCOLS & BIT(protocol)))
		return -EOPNOTSUPP;
	if (protocol && !rdma_may_choose_protocol(cred))
		return -EPERM;
	return set_while_idle(id, &caps_id->protocol, &protocol, sizeof(protocol));
}
EXPORT_SYMBOL_GPL(rdma_set_protocol);

/**
 * rdma_set_needs() - keep an id off ports that fall short
 * @id: an id that is not yet bound
 * @needs: copied, but its name must outlive @id and the ids that it accepts
 *
 * Binding then passes over such ports, and fails with -EOPNOTSUPP if only they
 * have the address. A listener gets no request that came through one.
 *
 * Context: Any.
 * Return: 0; -EINVAL if rdma_needs_validate() refuses @needs; -EALREADY if @id
 * is no longer idle.
 */
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs)
{
	struct cma_caps_id *caps_id = container_of(id, struct cma_caps_id, priv.id);

	return rdma_needs_validate(needs) ?:
	       set_while_idle(id, &caps_id->needs, needs, sizeof(*needs));
}
EXPORT_SYMBOL_GPL(rdma_set_needs);

bool cma_caps_names_protocol(const struct rdma_id_private *id_priv)
{
	return wishes(id_priv)->protocol;
}

/* The protocol that the id would use on a port, as far as its route is known. */
static int protocol_on(const struct rdma_id_private *id_priv, const struct ib_device *device,
		       u32 port)
{
	enum rdma_network_type network = id_priv->id.route.addr.dev_addr.network;
	bool gateway = network == RDMA_NETWORK_IPV4 || network == RDMA_NETWORK_IPV6;

	if (!gateway && !wishes(id_priv)->protocol)
		return (int)rdma_default_protocol(device, port) ?: -EOPNOTSUPP;
	return rdma_route_protocol(device, port, wishes(id_priv)->protocol, gateway, NULL, NULL);
}

int cma_caps_check_port(const struct rdma_id_private *id_priv, const struct ib_device *device,
			u32 port)
{
	const struct rdma_needs *needs = &wishes(id_priv)->needs;
	int protocol = protocol_on(id_priv, device, port);

	if (protocol < 0)
		return protocol;
	return needs->name ? rdma_needs_check(device, port, needs, NULL) : 0;
}

bool cma_caps_device_fits(const struct rdma_id_private *id_priv, const struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port)
		if (!cma_caps_check_port(id_priv, device, port))
			return true;
	return false;
}

/* Where the port will not do, any of its GIDs shows whether it has the address. */
enum ib_gid_type cma_caps_gid_type(const struct rdma_id_private *id_priv,
				   const struct ib_device *device, u32 port)
{
	int protocol = protocol_on(id_priv, device, port);

	return protocol < 0 ? cma_caps_default_gid_type(device, port) :
			      rdma_protocol_gid_type(protocol);
}

/* From the GID if there is one, since the default may have changed since its look-up. */
enum ib_gid_type cma_caps_bound_gid_type(const struct rdma_id_private *id_priv)
{
	const struct rdma_cm_id *id = &id_priv->id;
	const struct ib_gid_attr *sgid_attr = id->route.addr.dev_addr.sgid_attr;

	if (sgid_attr)
		return sgid_attr->gid_type;
	return cma_caps_gid_type(id_priv, id->device, id->port_num);
}

/* Pass on a GID that has the id's address, or drop it if its port will not do. */
const struct ib_gid_attr *cma_caps_admit(const struct rdma_id_private *id_priv,
					 const struct ib_gid_attr *sgid_attr)
{
	int err;

	if (IS_ERR(sgid_attr))
		return sgid_attr;

	err = cma_caps_check_port(id_priv, sgid_attr->device, sgid_attr->port_num);
	if (!err)
		return sgid_attr;

	rdma_put_gid_attr(sgid_attr);
	return ERR_PTR(err);
}

void cma_caps_expect(struct rdma_id_private *id_priv, const struct sockaddr *dst)
{
	wishes(id_priv)->expected_dst = dst;
}

static bool may_be_dead_end(struct ib_device *device, u32 port)
{
	struct rdma_caps caps = rdma_port_caps(device, port);
	enum ib_port_state state;

	return (cap_roce_v1_address(caps) && !cap_roce_v2_address(caps)) ||
	       ib_get_cached_port_state(device, port, &state) || state < IB_PORT_ACTIVE;
}

static noinline_for_stack bool route_goes_elsewhere(const struct rdma_id_private *id_priv,
						    const struct ib_gid_attr *sgid_attr,
						    const struct sockaddr *dst)
{
	const struct rdma_addr *addr = &id_priv->id.route.addr;
	const struct cma_caps_id *id = wishes(id_priv);
	const struct rdma_route_query query = {
		.net		= addr->dev_addr.net,
		.dst		= dst,
		.src		= (const struct sockaddr *)&addr->src_addr,
		.ifindex	= addr->dev_addr.bound_dev_if,
		.protocol	= id->protocol,
		.needs		= id->needs.name ? &id->needs : NULL,
	};
	struct rdma_route_result route;
	bool elsewhere;

	if (rdma_route_get(&query, &route))
		return false;
	elsewhere = (route.device != sgid_attr->device || route.port != sgid_attr->port_num) &&
		    rdma_needs_met(rdma_port_caps(route.device, route.port), &cma_needs);
	rdma_route_put(&route);
	return elsewhere;
}

/*
 * Drop the GID of a port that is down, or cannot cross the gateway, if another
 * port reaches the peer. Otherwise the id binds here, as it would in stock code.
 */
const struct ib_gid_attr *cma_caps_yield(const struct rdma_id_private *id_priv,
					 const struct ib_gid_attr *sgid_attr)
{
	const struct sockaddr *dst = wishes(id_priv)->expected_dst ?:
				     (const struct sockaddr *)&id_priv->id.route.addr.dst_addr;

	if (IS_ERR(sgid_attr) || !dst->sa_family ||
	    !may_be_dead_end(sgid_attr->device, sgid_attr->port_num) ||
	    !route_goes_elsewhere(id_priv, sgid_attr, dst))
		return sgid_attr;

	rdma_put_gid_attr(sgid_attr);
	return ERR_PTR(-ENODEV);
}

/* If no port is found, a refusal says more than "no such device". */
int cma_caps_bind_error(int so_far, const struct ib_gid_attr *sgid_attr)
{
	int err = PTR_ERR_OR_ZERO(sgid_attr);

	return err == -EOPNOTSUPP || err == -ENETUNREACH ? err : so_far;
}

int cma_caps_port_state(const struct rdma_id_private *id_priv, struct ib_device *device, u32 port,
			enum ib_port_state *state)
{
	return cma_caps_check_port(id_priv, device, port) ?:
	       ib_get_cached_port_state(device, port, state);
}

int cma_caps_port_gid(const struct rdma_id_private *id_priv, struct ib_device *device, u32 port,
		      union ib_gid *gid)
{
	return cma_caps_check_port(id_priv, device, port) ?: rdma_query_gid(device, port, 0, gid);
}

/* An id that was bound before its route was known may now need another GID. */
int cma_caps_follow_route(struct rdma_id_private *id_priv)
{
	struct rdma_cm_id *id = &id_priv->id;
	struct rdma_dev_addr *dev_addr = &id->route.addr.dev_addr;
	const struct ib_gid_attr *old = dev_addr->sgid_attr, *new;
	struct net_device *ndev;
	int protocol;

	if (!old || !cap_roce_address(rdma_port_caps(id->device, id->port_num)))
		return 0;

	protocol = protocol_on(id_priv, id->device, id->port_num);
	if (protocol < 0)
		return protocol;
	if (rdma_protocol_gid_type(protocol) == old->gid_type)
		return 0;

	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(old);
	new = IS_ERR(ndev) ? ERR_CAST(ndev) :
	      rdma_find_gid_by_port(id->device, &old->gid, rdma_protocol_gid_type(protocol),
				    id->port_num, ndev);
	rcu_read_unlock();
	if (IS_ERR(new))
		return -EADDRNOTAVAIL;

	dev_addr->sgid_attr = new;
	id_priv->gid_type = new->gid_type;
	rdma_put_gid_attr(old);
	return 0;
}
