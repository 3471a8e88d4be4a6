/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_ROUTE_H
#define RDMA_ROUTE_H

#include <rdma/rdma_needs.h>

struct caps_device;

/**
 * DOC: Routes
 *
 * rdma_route_get() tells which port, protocol and source GID to use.
 *
 * With a destination, the routing table picks the netdev and the source address, and the
 * answer is the first registered port that is up, meets the query and has that very GID.
 * Without one, the GIDs of the namespace that can carry traffic are ranked. Global addresses
 * come before link-local ones, then the port's default protocol before another, preferred
 * addresses before deprecated ones, and IPv4 before IPv6. A tie goes to the first port, and
 * there to the lowest index.
 */

/**
 * struct rdma_route_query - what is known; all but @net may be left 0
 * @net: the network namespace, on which the caller holds a reference
 * @dst: the peer or multicast group, AF_INET or AF_INET6. A link-local address
 *	needs a scope, @src or @ifindex. A wildcard only fixes the family.
 * @src: the local address, in the same forms
 * @ifindex: the netdev to leave by, or the VRF to look in
 * @device: only this device, which the caller keeps from being freed
 * @port: only this port of @device; 0 for any
 * @protocol: only this protocol; RDMA_PROTO_UNSPEC for each port's default
 * @needs: only ports that meet these
 * @cred: the user who named @protocol; NULL if the kernel did
 */
struct rdma_route_query {
	struct net *net;
	const struct sockaddr *dst;
	const struct sockaddr *src;
	int ifindex;
	struct ib_device *device;
	u32 port;
	enum rdma_protocol protocol;
	const struct rdma_needs *needs;
	const struct cred *cred;
};

/**
 * enum rdma_route_reason - why that protocol
 * @RDMA_REASON_ONLY: there is no other
 * @RDMA_REASON_DEFAULT: it is the port's default
 * @RDMA_REASON_OVERRIDE: the caller named it, in place of the default
 * @RDMA_REASON_GATEWAY: the default is RoCE v1, which cannot cross the gateway
 */
enum rdma_route_reason {
	RDMA_REASON_ONLY,
	RDMA_REASON_DEFAULT,
	RDMA_REASON_OVERRIDE,
	RDMA_REASON_GATEWAY,
};

/**
 * enum rdma_route_cause - why there is no route, with the error returned
 * @RDMA_ROUTE_OK: there is one
 * @RDMA_ROUTE_INVALID: the query is malformed or contradicts itself (-EINVAL)
 * @RDMA_ROUTE_FAMILY: addresses of an unusable family, or of two (-EAFNOSUPPORT)
 * @RDMA_ROUTE_NO_SCOPE: a link-local address without a netdev (-EINVAL)
 * @RDMA_ROUTE_BROADCAST: the destination is a broadcast address (-EINVAL)
 * @RDMA_ROUTE_NO_NETDEV: the namespace has no such netdev (-ENODEV)
 * @RDMA_ROUTE_NO_PORT: the namespace has no such device or port (-ENODEV)
 * @RDMA_ROUTE_NO_MEMORY: the routing table ran out of memory (-ENOMEM, retry)
 * @RDMA_ROUTE_NAMESPACE: no port has a GID in this namespace (-ENODEV)
 * @RDMA_ROUTE_PROHIBITED: a route or rule rejects the destination (-EHOSTUNREACH)
 * @RDMA_ROUTE_UNREACHABLE: there is no IP route (-ENETUNREACH, retry)
 * @RDMA_ROUTE_NO_SOURCE: the netdev lacks the source address (-EADDRNOTAVAIL, retry)
 * @RDMA_ROUTE_NOT_RDMA: no port's table has a row for the netdev (-ENODEV)
 * @RDMA_ROUTE_NEEDS: the port falls short of the needs (-EOPNOTSUPP)
 * @RDMA_ROUTE_UNSUPPORTED: the port lacks the protocol (-EOPNOTSUPP)
 * @RDMA_ROUTE_NOT_ROUTABLE: the protocol cannot cross the gateway (-ENETUNREACH)
 * @RDMA_ROUTE_NOT_ALLOWED: the user may not override the default (-EPERM)
 * @RDMA_ROUTE_BACKUP: the port is a bond's backup link (-EADDRNOTAVAIL, retry)
 * @RDMA_ROUTE_NO_ADDRESS: the port has no usable IP address (-EADDRNOTAVAIL, retry)
 * @RDMA_ROUTE_NO_GID: the port's table lacks the GID, so far (-EADDRNOTAVAIL, retry)
 * @RDMA_ROUTE_TABLE_FULL: the port's table has no room for the GID (-EADDRNOTAVAIL)
 * @RDMA_ROUTE_DOWN: the port or the netdev is down (-ENETDOWN, retry)
 * @RDMA_ROUTE_NO_MANAGER: no subnet manager has activated the port (-ENETDOWN, retry)
 * @RDMA_ROUTE_NO_PKEY: the port is not in the IPoIB netdev's partition (-ENETDOWN)
 *
 * If ports are refused for several causes, the one latest in this list is told:
 * its port came nearest.
 */
enum rdma_route_cause {
	RDMA_ROUTE_OK,
	RDMA_ROUTE_INVALID,
	RDMA_ROUTE_FAMILY,
	RDMA_ROUTE_NO_SCOPE,
	RDMA_ROUTE_BROADCAST,
	RDMA_ROUTE_NO_NETDEV,
	RDMA_ROUTE_NO_PORT,
	RDMA_ROUTE_NO_MEMORY,
	RDMA_ROUTE_NAMESPACE,
	RDMA_ROUTE_PROHIBITED,
	RDMA_ROUTE_UNREACHABLE,
	RDMA_ROUTE_NO_SOURCE,
	RDMA_ROUTE_NOT_RDMA,
	RDMA_ROUTE_NEEDS,
	RDMA_ROUTE_UNSUPPORTED,
	RDMA_ROUTE_NOT_ROUTABLE,
	RDMA_ROUTE_NOT_ALLOWED,
	RDMA_ROUTE_BACKUP,
	RDMA_ROUTE_NO_ADDRESS,
	RDMA_ROUTE_NO_GID,
	RDMA_ROUTE_TABLE_FULL,
	RDMA_ROUTE_DOWN,
	RDMA_ROUTE_NO_MANAGER,
	RDMA_ROUTE_NO_PKEY,
};

/**
 * struct rdma_route_result - an answer, or a refusal
 * @device: the device, which is kept from being freed but not from being
 *	unregistered; NULL in a refusal
 * @sgid_attr: the source GID, referenced; NULL in a refusal
 * @port: the port; in a refusal, the one that came nearest, if @device_name is set
 * @protocol: the protocol; in a refusal, the one that was tried on that port
 * @reason: why that protocol
 * @src: the source IP address, IPv4 in mapped form; all zero on a port whose
 *	GIDs are not IP addresses, if the query had no address either
 * @pkey: the port's P_Key for the IPoIB netdev's partition, else its first, else 0xffff
 * @pkey_index: where that is in the port's table
 * @gateway: whether the destination is behind an IP gateway
 * @ifindex: the netdev that holds @src, which may be stacked on the port's; or 0
 * @netdev_name: its name at the time, or empty; also set in a refusal
 * @cause: why the query was refused, or RDMA_ROUTE_OK
 * @retry: whether the same query may succeed once links and addresses settle
 * @device_name: in a refusal, the device that came nearest, or empty
 * @verdict: what that port lacks, if @cause is RDMA_ROUTE_NEEDS
 */
struct rdma_route_result {
	struct ib_device *device;
	const struct ib_gid_attr *sgid_attr;
	u32 port;
	enum rdma_protocol protocol;
	enum rdma_route_reason reason;
	struct in6_addr src;
	u16 pkey;
	u16 pkey_index;
	bool gateway;
	int ifindex;
	char netdev_name[IFNAMSIZ];

	enum rdma_route_cause cause;
	bool retry;
	char device_name[IB_DEVICE_NAME_MAX];
	struct rdma_verdict verdict;
	/* private: */
	struct caps_device *owner;
	unsigned int removals;
};

/* Room for any refusal, with its names escaped. */
#define RDMA_ROUTE_TEXT_LEN	(RDMA_VERDICT_LEN + 4 * (IB_DEVICE_NAME_MAX + IFNAMSIZ) + 128)

int rdma_route_get(const struct rdma_route_query *query, struct rdma_route_result *route);
void rdma_route_put(struct rdma_route_result *route);
bool rdma_route_stale(const struct rdma_route_result *route);
const char *rdma_route_text(const struct rdma_route_result *route, char *buf, size_t size);
const char *rdma_route_reason_name(enum rdma_route_reason reason);
const char *rdma_route_cause_name(enum rdma_route_cause cause);

int rdma_route_protocol(const struct ib_device *device, u32 port, enum rdma_protocol wish,
			bool gateway, const struct cred *cred, enum rdma_route_reason *reason);
enum ib_gid_type rdma_protocol_gid_type(enum rdma_protocol protocol);

#endif /* RDMA_ROUTE_H */
