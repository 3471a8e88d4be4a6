// SPDX-License-Identifier: GPL-2.0
/* Running a command on the ports that a request selects, once or as a dump. */

#include <net/sock.h>

#include "netlink.h"

static_assert(RDMA_CAPS_MAX_DEVICE_LEN + 1 == IB_DEVICE_NAME_MAX);

/* Where a dump goes on, by numbers: its device may be gone or renamed by then. */
struct caps_cursor {
	u32 index;
	u32 port;
	bool started;
};

/* Reference the first device from index @first on that @net may see, with @name if given. */
static struct ib_device *get_device_from(const struct net *net, u32 first, const char *name)
{
	char its_name[IB_DEVICE_NAME_MAX];
	struct ib_device *found = NULL;
	struct caps_device *cdev;
	unsigned long index;

	down_read(&caps_devices_rwsem);
	xa_for_each_start(&caps_listed_devices, index, cdev, first) {
		caps_nl_copy_name(its_name, cdev->device);
		if ((!name || !strcmp(name, its_name)) &&
		    rdma_dev_access_netns(cdev->device, net) && ib_device_try_get(cdev->device)) {
			found = cdev->device;
			break;
		}
	}
	up_read(&caps_devices_rwsem);
	return found;
}

/* Reference the device that @request names, and check the port. With @one_port, it needs one. */
static int get_named_device(struct caps_request *request, bool one_port)
{
	const struct nlattr *name = request->attrs[RDMA_CAPS_A_DEVICE];
	const struct nlattr *port = request->attrs[RDMA_CAPS_A_PORT];
	struct ib_device *device;
	int err = -EINVAL;

	if (!name) {
		NL_SET_ERR_MSG(request->extack, "the request names no device");
		return -EINVAL;
	}
	device = get_device_from(request->net, 0, nla_data(name));
	if (!device) {
		NL_SET_ERR_MSG_ATTR(request->extack, name, "no such device");
		return -ENODEV;
	}

	request->port = port ? nla_get_u32(port) : rdma_start_port(device);
	if (!rdma_is_port_valid(device, request->port)) {
		NL_SET_ERR_MSG_ATTR(request->extack, port, "the device has no such port");
		err = -ENODEV;
	} else if (one_port && !port && request->port != rdma_end_port(device)) {
		NL_SET_ERR_MSG(request->extack, "the device has several ports: name one");
	} else {
		request->device = device;
		return 0;
	}
	ib_device_put(device);
	return err;
}

/* Reply once: with @for_port, for the one port that the request names. */
int caps_nl_answer(struct genl_info *info, bool for_port, caps_fill_fn fill)
{
	struct caps_request request = { info->nlhdr, info->attrs, info->extack,
					genl_info_net(info) };
	/* This comes first, so that a command that has had its effect does not fail. */
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;
	int err;

	if (!skb)
		return -ENOMEM;

	header = genlmsg_put_reply(skb, info, &rdma_caps_nl_family, 0, info->genlhdr->cmd);
	err = for_port ? get_named_device(&request, true) : 0;
	if (!err)
		err = header ? fill(skb, &request) : -EMSGSIZE;
	if (request.device)
		ib_device_put(request.device);
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

struct caps_request caps_nl_dump_request(struct netlink_callback *cb)
{
	return (struct caps_request){ cb->nlh, compat_genl_dump_attrs(cb), cb->extack,
				      sock_net(cb->skb->sk) };
}

void *caps_nl_dump_header(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *asked = nlmsg_data(cb->nlh);

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &rdma_caps_nl_family, NLM_F_MULTI, asked->cmd);
}

static int dump_device(struct sk_buff *skb, struct netlink_callback *cb,
		       struct caps_request *request, caps_fill_fn fill)
{
	struct caps_cursor *cursor = (struct caps_cursor *)cb->ctx;
	const struct nlattr *port = request->attrs[RDMA_CAPS_A_PORT];
	struct ib_device *device = request->device;
	u32 last_port = port ? nla_get_u32(port) : rdma_end_port(device);

	if (device->index != cursor->index || !cursor->started)
		cursor->port = port ? last_port : rdma_start_port(device);
	cursor->index = device->index;
	cursor->started = true;

	for (; cursor->port <= last_port; cursor->port++) {
		void *header = caps_nl_dump_header(skb, cb);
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
int caps_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
		       struct caps_request *request, caps_fill_fn fill)
{
	bool one_device = request->attrs[RDMA_CAPS_A_DEVICE] || request->attrs[RDMA_CAPS_A_PORT];
	struct caps_cursor *cursor = (struct caps_cursor *)cb->ctx;
	int err = 0;

	BUILD_BUG_ON(sizeof(*cursor) > sizeof(cb->ctx));
	if (one_device && !cursor->started)
		err = get_named_device(request, false);
	else
		request->device = get_device_from(request->net, cursor->index, NULL);

	while (request->device) {
		struct ib_device *device = request->device;

		if (!one_device || !cursor->started || device->index == cursor->index)
			err = dump_device(skb, cb, request, fill);
		request->device = NULL;
		if (!err && !one_device)
			request->device = get_device_from(request->net, device->index + 1, NULL);
		ib_device_put(device);
	}
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}
