// SPDX-License-Identifier: GPL-2.0
/* Gets to QP1 of a peer or the subnet administrator. ib_umad needs no provider, and no UD QP. */

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <rdma/ib_user_mad.h>

#include "probe.h"

#define SYSFS_UMAD		"/sys/class/infiniband_mad"
#define SA_WELL_KNOWN_GUID	0x0200000000000002ULL
/* ib_mad passes on the SA's answer only while it waits for one, and it waits for one at a time. */
#define SA_WAIT_MS		450

struct packet {
	struct ib_user_mad_hdr header;
	struct caps_mad mad;
};

static char *find_node(const struct port *port)
{
	char device[IB_DEVICE_NAME_MAX + 1], number[16];
	glob_t found;

	if (glob(SYSFS_UMAD "/umad*", GLOB_NOSORT, NULL, &found))
		return NULL;
	for (char **node = found.gl_pathv; *node; node++)
		if (!read_text(device, sizeof(device), "%s/ibdev", *node) &&
		    !strcmp(device, port->device->name) &&
		    !read_text(number, sizeof(number), "%s/port", *node) &&
		    strtoul(number, NULL, 10) == port->number)
			return format("/dev/infiniband%s", strrchr(*node, '/'));
	return NULL;
}

struct mad_port open_mad_port(const struct port *port)
{
	/* Neither takes any request. */
	struct ib_user_mad_reg_req2 for_sa = { .qpn = CAPS_GSI_QPN }, for_peer = {
		.qpn			= CAPS_GSI_QPN,
		.mgmt_class		= CAPS_PROBE_CLASS,
		.mgmt_class_version	= CAPS_PROBE_VERSION,
		.oui			= CAPS_PROBE_OUI,
		.flags			= IB_USER_MAD_USER_RMPP,
	};
	char *node = find_node(port);
	struct mad_port opened = {};

	if (!node) {
		opened.skipped = format(has_file(SYSFS_UMAD) ? "ib_umad does not offer this port" :
					"ib_umad is not loaded: run modprobe ib_umad");
		return opened;
	}

	opened.fd = open(node, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (opened.fd < 0 || ioctl(opened.fd, IB_USER_MAD_REGISTER_AGENT2, &for_sa) ||
	    ioctl(opened.fd, IB_USER_MAD_REGISTER_AGENT2, &for_peer))
		opened.skipped = format("%s: %m%s", node, errno == EACCES ? ": run as root" : "");
	opened.sa_agent = for_sa.id;
	opened.peer_agent = for_peer.id;
	return opened;
}

void ask_for_path(struct mad_question *question, const struct path *path, const union ib_gid *dgid)
{
	char sl[8] = "";
	u16 pkey;

	*question = (struct mad_question){
		caps_round_start(BIT(RDMA_PROTO_IB), RDMA_PROTO_IB, now_ms()),
		{ .gid = path->gid, .lid = path->port->sm_lid,
		  .grh_required = cap_grh_required(port_outline(path->port).caps) },
		.gid_index[RDMA_PROTO_IB] = path->gid_index,
	};
	question->to.gid.global.interface_id = cpu_to_be64(SA_WELL_KNOWN_GUID);
	port_find_pkey(path->port, CAPS_PKEY_PARTITION, &question->pkey_index, &pkey);
	port_read(path->port, sl, sizeof(sl), "sm_sl", -1);
	question->sl = atoi(sl);
	caps_format_path_query(&question->request, random_number(), &path->gid, dgid, path->pkey);
}

/* By each protocol for which the port has the path's source. That may be none. */
void ask_protocols(struct mad_question *question, const struct path *path,
		   const struct rdma_endpoint *peer, u8 sl)
{
	struct rdma_caps caps = port_outline(path->port).caps;
	u32 protocols = 0;

	*question = (struct mad_question){ .to = *peer, .pkey_index = path->pkey_index, .sl = sl };
	question->to.grh_required |= cap_roce_address(caps) || cap_grh_required(caps);
	for (u32 left = caps_probed_protocols(caps); left; left &= left - 1) {
		enum rdma_protocol protocol = __ffs(left);
		enum ib_gid_type type = rdma_protocol_gid_type(protocol);
		int index = path->gid_index;

		if (cap_roce_address(caps))
			index = find_row(path->port, 0, &path->src, type, path->netdev);
		/* ib_umad has one byte for the index. */
		if (index == NO_ROW || index > UINT8_MAX)
			continue;
		question->gid_index[protocol] = index;
		protocols |= BIT(protocol);
	}
	question->round = caps_round_start(protocols, path->offer.protocol, now_ms());
	caps_format_probe(&question->request, random_number());
}

/* Each protocol has its own number, so that an answer shows the way there as well as back. */
static struct caps_mad request_by(const struct mad_question *question, enum rdma_protocol protocol)
{
	struct caps_mad request = question->request;

	request.tid ^= cpu_to_be64(protocol);
	return request;
}

static bool send_request(const struct mad_port *port, const struct mad_question *question,
			 enum rdma_protocol protocol)
{
	bool to_sa = question->request.class == CAPS_SA_CLASS;
	struct packet packet = {
		{
			.id		= to_sa ? port->sa_agent : port->peer_agent,
			.timeout_ms	= to_sa ? SA_WAIT_MS : 0,
			.qpn		= cpu_to_be32(CAPS_GSI_QPN),
			.qkey		= cpu_to_be32(CAPS_GSI_QKEY),
			.lid		= cpu_to_be16(question->to.lid),
			.sl		= question->sl,
			.grh_present	= question->to.grh_required,
			.gid_index	= question->gid_index[protocol],
			.hop_limit	= UINT8_MAX,
			.pkey_index	= question->pkey_index,
		},
		request_by(question, protocol),
	};

	memcpy(packet.header.gid, &question->to.gid, sizeof(packet.header.gid));
	return write(port->fd, &packet, sizeof(packet)) > 0;
}

/* The protocol by which @header came from the question's addressee, if it did. */
static enum rdma_protocol protocol_of(const struct ib_user_mad_hdr *header,
				      const struct mad_question *question)
{
	if (header->status || header->qpn != cpu_to_be32(CAPS_GSI_QPN))
		return RDMA_PROTO_UNSPEC;
	if (question->to.lid && be16_to_cpu(header->lid) == question->to.lid)
		return RDMA_PROTO_IB;

	for (u32 left = question->round.asked & RDMA_PROTOS_ROCE; left; left &= left - 1)
		if (header->gid_index == question->gid_index[__ffs(left)] &&
		    !memcmp(header->gid, &question->to.gid, sizeof(header->gid)))
			return __ffs(left);
	return RDMA_PROTO_UNSPEC;
}

static void take_packet(struct mad_question *question, const struct packet *packet, size_t len)
{
	enum rdma_protocol protocol = protocol_of(&packet->header, question);
	struct caps_mad sent = request_by(question, protocol);

	/* ib_mad has put our agent's number in the upper half, and found us by it. */
	memcpy(&sent.tid, &packet->mad.tid, sizeof(u32));
	if (!protocol || !caps_mad_answers(&packet->mad, len - sizeof(packet->header), &sent))
		return;
	question->reply = packet->mad;
	caps_round_note(&question->round, protocol, now_ms());
}

/* Take what has arrived, and send what is due. The port is skipped if the first cannot be sent. */
void step_questions(struct mad_port *port, struct mad_question *questions, size_t count)
{
	struct packet packet;
	ssize_t len;

	while ((len = read(port->fd, &packet, sizeof(packet))) >= (ssize_t)sizeof(packet.header))
		for (size_t i = 0; i < count; i++)
			take_packet(&questions[i], &packet, len);

	for (size_t i = 0; i < count; i++) {
		struct caps_round *round = &questions[i].round;

		for (u32 due = caps_round_due(round, now_ms()); due; due &= due - 1)
			if (!send_request(port, &questions[i], __ffs(due)) && !i && !port->has_sent)
				port->skipped = format("ib_umad cannot send: %m");
			else
				port->has_sent = true;
	}
}
