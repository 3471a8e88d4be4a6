// SPDX-License-Identifier: GPL-2.0
/*
 * A ULP's needs and protocol on an id of the RDMA CM, stock or converted. Only the
 * id's public members are read, so this module does not depend on rdma_cm.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <rdma/ib.h>
#include <rdma/rdma_cm_caps.h>

#include "caps.h"

/* Whoever has an id keeps rdma_cm loaded, so for them this cannot change. */
static const struct rdma_cm_steering *cm_steering;

/* Reports call a ULP that has only named a protocol by the CM's name. */
static const struct rdma_needs no_needs = { .name = "rdma_cm" };

/**
 * rdma_cm_offer_steering() - let ULPs steer the RDMA CM's ids
 * @steering: from the converted RDMA CM as it loads, and NULL as it unloads
 *
 * Context: Any, while there is no id.
 */
void rdma_cm_offer_steering(const struct rdma_cm_steering *steering)
{
	cm_steering = steering;
}
EXPORT_SYMBOL_GPL(rdma_cm_offer_steering);

/**
 * rdma_set_protocol() - make one id use another protocol than the default
 * @id: an id that is not yet bound
 * @protocol: the protocol, or RDMA_PROTO_UNSPEC for the port's default again
 * @cred: the user who asks for it, or NULL if the kernel does
 *
 * Binding then passes over ports that lack @protocol, and fails with
 * -EOPNOTSUPP if only such ports have the address. Resolving an address behind
 * a gateway fails with -ENETUNREACH if @protocol is not routable. A listener
 * rejects each request that comes by another protocol.
 *
 * Context: Process context if @cred is given, else any.
 * Return: 0; -EINVAL if @protocol is not one; -EOPNOTSUPP if it has no
 * connection manager; -EPERM if @cred lacks CAP_NET_ADMIN in the initial user
 * namespace; -ENOPROTOOPT on a stock RDMA CM, which leaves it all to
 * rdma_check_id(); -EALREADY if @id is no longer idle.
 */
int rdma_set_protocol(struct rdma_cm_id *id, enum rdma_protocol protocol, const struct cred *cred)
{
	if (protocol >= RDMA_PROTO_COUNT)
		return -EINVAL;
	if (protocol && !rdma_protocol_connects(protocol))
		return -EOPNOTSUPP;
	if (protocol && !rdma_may_choose_protocol(cred))
		return -EPERM;
	return cm_steering ? cm_steering->set_protocol(id, protocol) : -ENOPROTOOPT;
}
EXPORT_SYMBOL_GPL(rdma_set_protocol);

/**
 * rdma_set_needs() - keep an id off ports that fall short
 * @id: an id that is not yet bound
 * @needs: copied, but its name must outlive @id and the ids that it accepts
 *
 * Binding then passes over such ports, and fails with -EOPNOTSUPP if only they
 * have the address. A listener gets no request that came through one.
 * A caller that goes on to rdma_check_id() may ignore the result.
 *
 * Context: Any.
 * Return: 0; -EINVAL if rdma_needs_validate() refuses @needs; -ENOPROTOOPT on a
 * stock RDMA CM; -EALREADY if @id is no longer idle.
 */
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs)
{
	int err = rdma_needs_validate(needs);

	if (err)
		return err;
	return cm_steering ? cm_steering->set_needs(id, needs) : -ENOPROTOOPT;
}
EXPORT_SYMBOL_GPL(rdma_set_needs);

/**
 * rdma_id_protocol() - the protocol that an id uses
 * @id: any id, which is not being bound or resolved meanwhile
 *
 * A connection request's id has the protocol that the request came by. On a stock
 * RDMA CM a datagram request does not show that, and gives the port's default.
 *
 * Context: Any.
 * Return: The protocol, or RDMA_PROTO_UNSPEC while @id has no port.
 */
enum rdma_protocol rdma_id_protocol(const struct rdma_cm_id *id)
{
	const struct rdma_dev_addr *addr = &id->route.addr.dev_addr;
	struct sa_path_rec *path = id->route.path_rec;
	enum rdma_protocol usual = rdma_default_protocol(id->device, id->port_num);
	bool gateway = addr->network == RDMA_NETWORK_IPV4 || addr->network == RDMA_NETWORK_IPV6;

	/*
	 * In the stock CM a passive id's GID has the default's type, and the path to a
	 * gateway says RoCE v2 whichever GID sends. Elsewhere the two agree.
	 */
	if (path && sa_path_is_roce(path) && !gateway)
		return caps_gid_protocol(sa_conv_pathrec_to_gid_type(path), usual);
	return addr->sgid_attr ? caps_gid_protocol(addr->sgid_attr->gid_type, usual) : usual;
}
EXPORT_SYMBOL_GPL(rdma_id_protocol);

static bool protocol_fits(const struct rdma_cm_verdict *verdict)
{
	return !verdict->wanted || verdict->wanted == verdict->protocol;
}

static unsigned int shortfall(const struct rdma_cm_verdict *verdict)
{
	return caps_shortfall(&verdict->needs) + !protocol_fits(verdict);
}

/* What an id would get on a port. @verdict->wanted is given. */
static int judge_port(const struct ib_device *device, u32 port, const struct rdma_needs *needs,
		      struct rdma_cm_verdict *verdict)
{
	int err = rdma_needs_evaluate(device, port, needs, &verdict->needs);

	if (err && err != -EOPNOTSUPP)
		return err;

	strscpy(verdict->device, device->name, sizeof(verdict->device));
	verdict->port = port;
	verdict->protocol = rdma_protocols(rdma_port_caps(device, port)) & BIT(verdict->wanted) ?
			    verdict->wanted : rdma_default_protocol(device, port);
	return 0;
}

static int judge_passed_over(const struct rdma_cm_id *id, const struct rdma_needs *needs,
			     struct rdma_cm_verdict *verdict)
{
	const struct caps_device *cdev;
	struct rdma_port_ref ref;
	int err;

	if (!cm_steering)
		return -ENODEV;
	ref = cm_steering->passed_over(id);
	if (!ref.valid)
		return -ENODEV;

	down_read(&caps_devices_rwsem);
	cdev = xa_load(&caps_listed_devices, ref.device_index);
	err = cdev ? judge_port(cdev->device, ref.port, needs, verdict) : -ENODEV;
	up_read(&caps_devices_rwsem);
	return !err && !shortfall(verdict) ? -ENODEV : err;
}

static noinline_for_stack int judge_best_port(const struct net *net, const struct rdma_needs *needs,
					      struct rdma_cm_verdict *best)
{
	struct rdma_cm_verdict verdict = { .wanted = best->wanted };
	const struct caps_device *cdev;
	unsigned long index;
	int err = -ENODEV;
	u32 port;

	down_read(&caps_devices_rwsem);
	xa_for_each(&caps_listed_devices, index, cdev) {
		if (!rdma_dev_access_netns(cdev->device, net))
			continue;
		rdma_for_each_port(cdev->device, port) {
			if (judge_port(cdev->device, port, needs, &verdict))
				continue;
			if (err || shortfall(&verdict) < shortfall(best))
				*best = verdict;
			err = 0;
		}
	}
	up_read(&caps_devices_rwsem);
	return err;
}

/* The RDMA CM takes a loopback address, too, to mean any port. */
static bool means_any_port(const struct sockaddr_storage *address)
{
	const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
	const struct ib_addr *gid = &((const struct sockaddr_ib *)address)->sib_addr;
	const struct in_addr *ipv4 = &((const struct sockaddr_in *)address)->sin_addr;

	switch (address->ss_family) {
	case AF_INET:
		return ipv4_is_zeronet(ipv4->s_addr) || ipv4_is_loopback(ipv4->s_addr);
	case AF_INET6:
		return ipv6_addr_any(ipv6) || ipv6_addr_loopback(ipv6);
	case AF_IB:
		return ib_addr_any(gid) || ib_addr_loopback(gid);
	default:
		return true;
	}
}

static int judge_id(const struct rdma_cm_id *id, const struct rdma_needs *needs,
		    struct rdma_cm_verdict *verdict)
{
	const struct rdma_addr *addr = &id->route.addr;
	int err;

	if (id->device) {
		err = judge_port(id->device, id->port_num, needs, verdict);
		verdict->protocol = rdma_id_protocol(id);
		return err;
	}

	might_sleep();
	if (means_any_port(&addr->src_addr) && means_any_port(&addr->dst_addr))
		return judge_best_port(addr->dev_addr.net, needs, verdict);
	return judge_passed_over(id, needs, verdict);
}

static void print_reason(struct seq_buf *text, const struct rdma_cm_verdict *verdict)
{
	if (!protocol_fits(verdict)) {
		seq_buf_printf(text, "uses %s, not %s", rdma_protocol_name(verdict->protocol),
			       rdma_protocol_name(verdict->wanted));
		if (!caps_shortfall(&verdict->needs))
			return;
		seq_buf_printf(text, "; ");
	}
	caps_print_verdict(text, &verdict->needs);
}

static noinline_for_stack void report(const struct rdma_needs *needs,
				      const struct rdma_cm_verdict *verdict, bool loudly)
{
	char reason[CAPS_REASON_LEN];
	struct seq_buf text = caps_text(reason, sizeof(reason));

	print_reason(&text, verdict);
	caps_trace_refusal(needs->name, verdict->device, verdict->port, reason);
	if (loudly)
		pr_info_ratelimited("%s refuses " CAPS_NAME_FMT "/%u: %s\n", needs->name,
				    caps_name_len(verdict->device), verdict->device,
				    verdict->port, reason);
}

/**
 * rdma_cm_check_port() - decide whether an id may be steered to a port
 * @device: the device
 * @port: the port
 * @needs: the id's declaration, or NULL
 * @protocol: the one that the id names, or RDMA_PROTO_UNSPEC
 *
 * For the converted RDMA CM. A refusal is traced, and not logged.
 *
 * Context: Any.
 * Return: As rdma_needs_check().
 */
int rdma_cm_check_port(const struct ib_device *device, u32 port, const struct rdma_needs *needs,
		       enum rdma_protocol protocol)
{
	struct rdma_cm_verdict verdict = { .wanted = protocol };
	int err = judge_port(device, port, needs ?: &no_needs, &verdict);

	if (err || !shortfall(&verdict))
		return err;
	report(needs ?: &no_needs, &verdict, false);
	return -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(rdma_cm_check_port);

/**
 * rdma_check_id() - decide whether a ULP can use an id, on any RDMA CM
 * @id: any id, which is not being bound or resolved meanwhile
 * @needs: the declaration, or NULL
 * @protocol: the one that @id must use, or RDMA_PROTO_UNSPEC for any
 * @verdict: gets the port and how it measures up; may be NULL
 *
 * An id that has a port is judged by it. A wildcard id is judged by the best port
 * that its namespace has now. An id whose binding has failed with -EOPNOTSUPP is
 * judged by the port that was passed over last.
 *
 * A refusal is traced, and logged at a limited rate.
 *
 * Context: Any if @id has a port. Otherwise process context; may sleep.
 * Return: 0 if it can; -EOPNOTSUPP if the port falls short; -ENODEV if there is
 * no port to judge; -EINVAL if @needs or @protocol is invalid.
 */
int rdma_check_id(const struct rdma_cm_id *id, const struct rdma_needs *needs,
		  enum rdma_protocol protocol, struct rdma_cm_verdict *verdict)
{
	struct rdma_cm_verdict unwanted;
	int err;

	verdict = verdict ?: &unwanted;
	*verdict = (struct rdma_cm_verdict){ .wanted = protocol };
	needs = needs ?: &no_needs;
	if (protocol >= RDMA_PROTO_COUNT || rdma_needs_validate(needs))
		return -EINVAL;

	err = judge_id(id, needs, verdict);
	if (err || !shortfall(verdict))
		return err;
	report(needs, verdict, true);
	return -EOPNOTSUPP;
}
EXPORT_SYMBOL_GPL(rdma_check_id);

/**
 * rdma_filter_event() - hold an id to a ULP's needs, at the top of its handler
 * @id: the handler's
 * @event: the handler's
 * @needs: the declaration
 *
 * An address that has resolved to a port that falls short becomes
 * RDMA_CM_EVENT_ADDR_ERROR with -EOPNOTSUPP, as the converted RDMA CM reports it.
 *
 * Context: An event handler of the RDMA CM.
 * Return: 0 to go on. For a connection request through such a port, an error that
 * the handler must return at once.
 */
int rdma_filter_event(const struct rdma_cm_id *id, struct rdma_cm_event *event,
		      const struct rdma_needs *needs)
{
	int err;

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST &&
	    event->event != RDMA_CM_EVENT_ADDR_RESOLVED)
		return 0;

	err = rdma_check_id(id, needs, RDMA_PROTO_UNSPEC, NULL);
	if (!err || event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return err;
	event->event = RDMA_CM_EVENT_ADDR_ERROR;
	event->status = err;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_filter_event);

/**
 * rdma_cm_verdict_text() - an id's verdict as one line of text
 * @verdict: from rdma_check_id()
 * @buf: for the line, which is cut short if it does not fit
 * @size: the size of @buf, at least 1
 *
 * Such as "rxe0/1: uses roce-v2, not roce-v1; missing sa", or "no port".
 *
 * Context: Any.
 * Return: @buf.
 */
const char *rdma_cm_verdict_text(const struct rdma_cm_verdict *verdict, char *buf, size_t size)
{
	struct seq_buf text = caps_text(buf, size);

	if (!verdict->device[0]) {
		seq_buf_printf(&text, "no port");
		return buf;
	}
	seq_buf_printf(&text, CAPS_NAME_FMT "/%u: ", caps_name_len(verdict->device),
		       verdict->device, verdict->port);
	print_reason(&text, verdict);
	return buf;
}
EXPORT_SYMBOL_GPL(rdma_cm_verdict_text);
