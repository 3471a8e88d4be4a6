/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_CM_CAPS_H
#define RDMA_CM_CAPS_H

#include <rdma/rdma_cm.h>
#include <rdma/rdma_needs.h>

/**
 * DOC: Ids
 *
 * A ULP that connects through the RDMA CM learns its port late. It states its
 * needs twice, and then one binary is right on any RDMA CM:
 *
 * - Before the id binds, rdma_set_needs() and rdma_set_protocol() steer it to a
 *   port that will do. A stock RDMA CM cannot be steered, and takes the first
 *   port that has the address.
 * - Once the id has a port, rdma_check_id() decides. That is after
 *   rdma_bind_addr(), on ``RDMA_CM_EVENT_ADDR_RESOLVED``, and on
 *   ``RDMA_CM_EVENT_CONNECT_REQUEST``. rdma_listen_for() and rdma_filter_event()
 *   make those calls for a ULP that names no protocol.
 */

/**
 * struct rdma_cm_verdict - how an id's port measures up
 * @device: the name of the port's device
 * @port: the port's number
 * @wanted: the protocol that the ULP named, or RDMA_PROTO_UNSPEC
 * @protocol: the one that the id uses, or would use there; it must be @wanted
 * @needs: the verdict on the ULP's needs
 */
struct rdma_cm_verdict {
	char device[IB_DEVICE_NAME_MAX];
	u32 port;
	enum rdma_protocol wanted;
	enum rdma_protocol protocol;
	struct rdma_verdict needs;
};

int rdma_set_protocol(struct rdma_cm_id *id, enum rdma_protocol protocol, const struct cred *cred);
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs);
enum rdma_protocol rdma_id_protocol(const struct rdma_cm_id *id);
int rdma_check_id(const struct rdma_cm_id *id, const struct rdma_needs *needs,
		  enum rdma_protocol protocol, struct rdma_cm_verdict *verdict);
const char *rdma_cm_verdict_text(const struct rdma_cm_verdict *verdict, char *buf, size_t size);
int rdma_filter_event(const struct rdma_cm_id *id, struct rdma_cm_event *event,
		      const struct rdma_needs *needs);

/**
 * rdma_listen_for() - rdma_listen(), unless the id's port falls short
 * @id: a bound id
 * @backlog: as for rdma_listen()
 * @needs: the declaration
 *
 * A wildcard id listens even if no port will do yet, and the log says so.
 *
 * Context: Process context. May sleep.
 * Return: As rdma_check_id() or rdma_listen().
 */
static inline int rdma_listen_for(struct rdma_cm_id *id, int backlog,
				  const struct rdma_needs *needs)
{
	int err = rdma_check_id(id, needs, RDMA_PROTO_UNSPEC, NULL);

	return err && id->device ? err : rdma_listen(id, backlog);
}

/* The rest is for the converted RDMA CM. */

/* A port by its numbers, without a reference to its device. */
struct rdma_port_ref {
	u32 device_index;
	u32 port;
	bool valid;
};

struct rdma_cm_steering {
	int (*set_protocol)(struct rdma_cm_id *id, enum rdma_protocol protocol);
	int (*set_needs)(struct rdma_cm_id *id, const struct rdma_needs *needs);
	struct rdma_port_ref (*passed_over)(const struct rdma_cm_id *id);
};

void rdma_cm_offer_steering(const struct rdma_cm_steering *steering);
int rdma_cm_check_port(const struct ib_device *device, u32 port, const struct rdma_needs *needs,
		       enum rdma_protocol protocol);

#endif /* RDMA_CM_CAPS_H */
