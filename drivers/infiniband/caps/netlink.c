// SPDX-License-Identifier: GPL-2.0
/* Netlink: running a command on the ports that a request selects, once or as a dump. */

#include <net/sock.h>

#include "netlink.h"

static_assert(RDMA_CAPS_MAX_DEVICE_LEN + 1 == IB_DEVICE_NAME_MAX);

/* Where a dump goes on, by numbers: its device may be gone or renamed by then. */
struct caps_cursor {
	u32 index;
	u32 last_index;
	u32 port;
	u32 last_port;
	bool started;
};

static bool has_name(const struct ib_device *device, const char *wanted)
{
	/* A rename takes no lock that a client can. */
	char first = READ_ONCE(device->name[0]), name[IB_DEVICE_NAME_MAX];

	if (first != *wanted && first != '/')
		return false;
	rdma_caps_nl_copy_name(name, device);
	return !strcmp(name, wanted);
}

/*
 * Reference the first device from @index on that @net may see, and that has
 * @name if that is given. If @previous is given, the search starts after it.
 */
static struct ib_device *get_device_from(const struct net *net, u32 index, const char *name,
					 const struct ib_device *previous)
{
	struct ib_device *found = NULL;
	struct caps_device *cdev;
	struct caps_port *cport;

	down_read(&rdma_caps_devices_rwsem);
	cdev = rdma_caps_find_listed(previous);
	cport = cdev ? &cdev->ports[cdev->record.last_port] : NULL;
	cport = list_prepare_entry(cport, &rdma_caps_ports, list);
	list_for_each_entry_continue(cport, &rdma_caps_ports, list) {
		struct ib_device *device = cport->owner->device;

		if (device->index >= index && (!name || has_name(device, name)) &&
		    rdma_dev_access_netns(device, net) && ib_device_try_get(device)) {
			found = device;
			break;
		}
	}
	up_read(&rdma_caps_devices_rwsem);
	return found;
}

/* Reference the device that @request names, and check its port if it names one. */
static int get_named_device(struct caps_request *request)
{
	const struct nlattr *name = request->attrs[RDMA_CAPS_A_DEVICE];
	const struct nlattr *port = request->attrs[RDMA_CAPS_A_PORT];

	if (!name) {
		NL_SET_ERR_MSG(request->extack, "the request names no device");
		return -EINVAL;
	}
	request->device = get_device_from(request->net, 0, nla_data(name), NULL);
	if (!request->device) {
		NL_SET_ERR_MSG_ATTR(request->extack, name, "no such device");
		return -ENODEV;
	}
	request->port = port ? nla_get_u32(port) : rdma_start_port(request->device);
	if (!rdma_is_port_valid(request->device, request->port)) {
		ib_device_put(request->device);
		NL_SET_ERR_MSG_ATTR(request->extack, port, "the device has no such port");
		return -ENODEV;
	}
	return 0;
}

static struct caps_request do_request(struct genl_info *info)
{
	return (struct caps_request){
		.message	= info->nlhdr,
		.attrs		= info->attrs,
		.extack		= info->extack,
		.net		= genl_info_net(info),
	};
}

/* The reply is allocated first, so that a command that has had its effect does not fail. */
static int reply(struct genl_info *info, const struct caps_request *request, caps_fill_fn fill)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;
	int err;

	if (!skb)
		return -ENOMEM;

	header = genlmsg_put_reply(skb, info, &rdma_caps_nl_family, 0, info->genlhdr->cmd);
	err = header ? fill(skb, request) : -EMSGSIZE;
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

int rdma_caps_nl_answer(struct genl_info *info, caps_fill_fn fill)
{
	struct caps_request request = do_request(info);

	return reply(info, &request, fill);
}

/* Answer for the one port that the request names. */
int rdma_caps_nl_answer_port(struct genl_info *info, caps_fill_fn fill)
{
	struct caps_request request = do_request(info);
	int err;

	err = get_named_device(&request);
	if (err)
		return err;

	if (!info->attrs[RDMA_CAPS_A_PORT] && request.port != rdma_end_port(request.device)) {
		GENL_SET_ERR_MSG(info, "the device has several ports: name one");
		err = -EINVAL;
	} else {
		err = reply(info, &request, fill);
	}
	ib_device_put(request.device);
	return err;
}

struct caps_request rdma_caps_nl_dump_request(struct netlink_callback *cb)
{
	return (struct caps_request){
		.message	= cb->nlh,
		.attrs		= compat_genl_dump_attrs(cb),
		.extack		= cb->extack,
		.net		= sock_net(cb->skb->sk),
	};
}

void *rdma_caps_nl_dump_header(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *asked = nlmsg_data(cb->nlh);

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &rdma_caps_nl_family, NLM_F_MULTI, asked->cmd);
}

static int start_dump(struct caps_cursor *cursor, struct caps_request *request)
{
	bool one_port = request->attrs[RDMA_CAPS_A_PORT];
	int err;

	*cursor = (struct caps_cursor){ .last_index = U32_MAX, .last_port = U32_MAX };
	cursor->started = true;
	if (!request->attrs[RDMA_CAPS_A_DEVICE] && !one_port) {
		request->device = get_device_from(request->net, 0, NULL, NULL);
		return 0;
	}

	err = get_named_device(request);
	if (err)
		return err;
	cursor->index = request->device->index;
	cursor->last_index = cursor->index;
	cursor->port = request->port;
	if (one_port)
		cursor->last_port = request->port;
	return 0;
}

static int dump_device(struct sk_buff *skb, struct netlink_callback *cb,
		       struct caps_request *request, caps_fill_fn fill)
{
	struct caps_cursor *cursor = (struct caps_cursor *)cb->ctx;
	struct ib_device *device = request->device;
	u32 last_port = min(cursor->last_port, rdma_end_port(device));

	if (device->index > cursor->last_index)
		return 0;
	if (device->index != cursor->index || !cursor->port)
		cursor->port = rdma_start_port(device);
	cursor->index = device->index;

	for (; cursor->port <= last_port; cursor->port++) {
		void *header = rdma_caps_nl_dump_header(skb, cb);
		int err;

		request->port = cursor->port;
		err = header ? fill(skb, request) : -EMSGSIZE;
		if (err) {
			genlmsg_cancel(skb, header);
			return err;
		}
		genlmsg_end(skb, header);
	}
	return 0;
}

/* One message for each port that the request selects, in the order of their numbers. */
int rdma_caps_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
			    struct caps_request *request, caps_fill_fn fill)
{
	struct caps_cursor *cursor = (struct caps_cursor *)cb->ctx;
	int err = 0;

	BUILD_BUG_ON(sizeof(*cursor) > sizeof(cb->ctx));
	if (cursor->started)
		request->device = get_device_from(request->net, cursor->index, NULL, NULL);
	else
		err = start_dump(cursor, request);

	while (!err && request->device) {
		struct ib_device *device = request->device;

		err = dump_device(skb, cb, request, fill);
		request->device = NULL;
		if (!err && device->index < cursor->last_index)
			request->device = get_device_from(request->net, device->index + 1, NULL,
							  device);
		ib_device_put(device);
	}
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}
