// SPDX-License-Identifier: GPL-2.0
/*
 * Which ports an RDMA CM id may bind to, and with which protocol.
 *
 * An id that has named no protocol and no needs is refused nothing here.
 */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "cma_caps.h"

/* A listener's ids, one for each device and each connection, have its options. */
struct rdma_id_private *cma_alloc_id(const struct rdma_id_private *parent)
{
	struct cma_id *id = kzalloc(sizeof(*id), GFP_KERNEL);

	if (!id)
		return NULL;
	if (parent) {
		id->protocol = to_cma_id(parent)->protocol;
		id->needs = to_cma_id(parent)->needs;
	}
	return &id->priv;
}

static int cma_set_while_idle(struct rdma_cm_id *id, void *option, const void *value, size_t size)
{
	struct rdma_id_private *id_priv = container_of(id, struct rdma_id_private, id);
	unsigned long flags;
	int err = -EALREADY;

	spin_lock_irqsave(&id_priv->lock, flags);
	if (id_priv->state == RDMA_CM_IDLE) {
		memcpy(option, value, size);
		err = 0;
	}
	spin_unlock_irqrestore(&id_priv->lock, flags);
	return err;
}

static int cma_set_protocol(struct rdma_cm_id *id, enum rdma_protocol protocol)
{
	struct cma_id *cma_id = container_of(id, struct cma_id, priv.id);

	return cma_set_while_idle(id, &cma_id->protocol, &protocol, sizeof(protocol));
}

static int cma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs)
{
	struct cma_id *cma_id = container_of(id, struct cma_id, priv.id);

	return cma_set_while_idle(id, &cma_id->needs, needs, sizeof(*needs));
}

static struct rdma_port_ref cma_passed_over(const struct rdma_cm_id *id)
{
	return container_of(id, struct cma_id, priv.id)->passed_over;
}

static const struct rdma_cm_steering cma_steering = {
	.set_protocol	= cma_set_protocol,
	.set_needs	= cma_set_needs,
	.passed_over	= cma_passed_over,
};

int cma_register_client(struct ib_client *client)
{
	int err = rdma_needs_register_client(&cma_needs, client);

	if (!err)
		rdma_cm_offer_steering(&cma_steering);
	return err;
}

void cma_unregister_client(struct ib_client *client)
{
	rdma_cm_offer_steering(NULL);
	rdma_needs_unregister_client(&cma_needs, client);
}

bool cma_peer_is_group(const struct rdma_cm_id *id)
{
	union ib_gid dgid;

	rdma_ip2gid((struct sockaddr *)&id->route.addr.dst_addr, &dgid);
	return rdma_is_multicast_addr((struct in6_addr *)&dgid);
}

/* ib_core reports the gateway of a group's route too, but no packet to a group goes there. */
bool cma_peer_is_behind_gateway(const struct rdma_id_private *id_priv)
{
	enum rdma_network_type network = id_priv->id.route.addr.dev_addr.network;

	return (network == RDMA_NETWORK_IPV4 || network == RDMA_NETWORK_IPV6) &&
	       !cma_peer_is_group(&id_priv->id);
}

static const struct rdma_needs *cma_needs_of(const struct cma_id *id)
{
	return id->needs.name ? &id->needs : NULL;
}

int cma_check_port_fit(const struct rdma_id_private *id_priv, const struct ib_device *device,
		       u32 port)
{
	const struct cma_id *id = to_cma_id(id_priv);
	int err;

	if (!id->protocol && !id->needs.name)
		return 0;

	err = rdma_cm_check_port(device, port, cma_needs_of(id), id->protocol);
	if (err || !id->protocol)
		return err;
	err = rdma_route_protocol(device, port, id->protocol, cma_peer_is_behind_gateway(id_priv),
				  NULL, NULL);
	return min(err, 0);
}

bool cma_device_fits(const struct rdma_id_private *id_priv, const struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port)
		if (!cma_check_port_fit(id_priv, device, port))
			return true;
	return false;
}

/* On a port that lacks the named protocol, the default's GID shows whether it has the address. */
enum ib_gid_type cma_gid_type_on_port(const struct rdma_id_private *id_priv,
				      const struct ib_device *device, u32 port,
				      struct rdma_caps caps)
{
	enum rdma_protocol named = to_cma_id(id_priv)->protocol;

	if (named && (rdma_protocols(caps) & BIT(named)))
		return rdma_protocol_gid_type(named);
	return cma_port_gid_type(device, port, caps);
}

/* For what the id starts now on its port. Stock code, too, joins a group by today's default. */
enum ib_gid_type cma_new_gid_type(const struct rdma_id_private *id_priv)
{
	const struct rdma_cm_id *id = &id_priv->id;

	return cma_gid_type_on_port(id_priv, id->device, id->port_num, cma_id_caps(id));
}

/* From the GID if there is one, since the default may have changed since its look-up. */
enum ib_gid_type cma_bound_gid_type(const struct rdma_id_private *id_priv)
{
	const struct ib_gid_attr *sgid_attr = id_priv->id.route.addr.dev_addr.sgid_attr;

	return sgid_attr ? sgid_attr->gid_type : cma_new_gid_type(id_priv);
}

/* Pass on a GID that has the id's address, or put it if its port will not do. */
const struct ib_gid_attr *cma_skip_unfit_port(const struct rdma_id_private *id_priv,
					      const struct ib_gid_attr *sgid_attr)
{
	int err;

	if (IS_ERR(sgid_attr))
		return sgid_attr;

	err = cma_check_port_fit(id_priv, sgid_attr->device, sgid_attr->port_num);
	if (!err)
		return sgid_attr;

	if (err == -EOPNOTSUPP)
		to_cma_id(id_priv)->passed_over = (struct rdma_port_ref){
			.device_index = sgid_attr->device->index,
			.port = sgid_attr->port_num,
			.valid = true,
		};
	rdma_put_gid_attr(sgid_attr);
	return ERR_PTR(err);
}

/* Say why, if every port that has the id's address was passed over. */
int cma_report_bind(struct rdma_id_private *id_priv, int err)
{
	const struct cma_id *id = to_cma_id(id_priv);

	if (err == -EOPNOTSUPP)
		rdma_check_id(&id_priv->id, cma_needs_of(id), id->protocol, NULL);
	return err;
}

/*
 * A passive QP follows the packet, so on RoCE its id takes the type of the GID that
 * the request was sent to. Stock code takes the port's default.
 */
enum ib_gid_type cma_request_gid_type(const struct ib_gid_attr *sent_to, enum ib_gid_type otherwise)
{
	return cma_is_roce_gid(sent_to) ? sent_to->gid_type : otherwise;
}

/* A listener that has named a protocol turns down a request that came by another. */
int cma_check_request(struct rdma_id_private *id_priv)
{
	const struct cma_id *id = to_cma_id(id_priv);

	return id->protocol ? rdma_check_id(&id_priv->id, cma_needs_of(id), id->protocol, NULL) : 0;
}

static bool cma_port_is_down(const struct ib_gid_attr *attr)
{
	enum ib_port_state state;

	return !ib_get_cached_port_state(attr->device, attr->port_num, &state) &&
	       state < IB_PORT_ACTIVE;
}

static noinline_for_stack bool cma_is_remote_address(struct net *net, const struct sockaddr *addr)
{
	struct rdma_dev_addr local = { .net = net };
	struct in6_addr ip __aligned(8);

	if (rdma_ip2gid((struct sockaddr *)addr, (union ib_gid *)&ip))
		return false;
	if (ipv6_addr_any(&ip) || (ipv6_addr_v4mapped(&ip) && !ip.s6_addr32[3]))
		return false;
	return rdma_translate_ip(addr, &local);
}

static noinline_for_stack bool cma_other_port_has_route(const struct rdma_id_private *id_priv,
							const struct ib_gid_attr *sgid_attr,
							const struct sockaddr *dst)
{
	const struct rdma_addr *addr = &id_priv->id.route.addr;
	const struct cma_id *id = to_cma_id(id_priv);
	const struct rdma_route_query query = {
		.net		= addr->dev_addr.net,
		.dst		= dst,
		.src		= (const struct sockaddr *)&addr->src_addr,
		.ifindex	= addr->dev_addr.bound_dev_if,
		.protocol	= id->protocol,
		.needs		= cma_needs_of(id),
	};
	struct rdma_route_result route;
	bool other;

	if (rdma_route_get(&query, &route))
		return false;
	other = (route.device != sgid_attr->device || route.port != sgid_attr->port_num) &&
		!rdma_needs_evaluate(route.device, route.port, &cma_needs, &route.verdict);
	rdma_route_put(&route);
	return other;
}

/*
 * Put the GID of a port that is down, if another port reaches the peer. A peer
 * on this host is left alone: its listener has bound this very port.
 */
const struct ib_gid_attr *cma_skip_down_port(const struct rdma_id_private *id_priv,
					     const struct ib_gid_attr *sgid_attr)
{
	const struct rdma_addr *addr = &id_priv->id.route.addr;
	const struct sockaddr *dst = to_cma_id(id_priv)->pending_dst;

	if (!dst)
		dst = (const struct sockaddr *)&addr->dst_addr;
	if (IS_ERR(sgid_attr) || !cma_port_is_down(sgid_attr) ||
	    !cma_other_port_has_route(id_priv, sgid_attr, dst) ||
	    !cma_is_remote_address(addr->dev_addr.net, dst))
		return sgid_attr;

	rdma_put_gid_attr(sgid_attr);
	return ERR_PTR(-ENODEV);
}

/* If no port is found, a refusal says more than "no such device". */
int cma_bind_error(int so_far, const struct ib_gid_attr *sgid_attr)
{
	int err = PTR_ERR_OR_ZERO(sgid_attr);

	return err == -EOPNOTSUPP || err == -ENETUNREACH ? err : so_far;
}
