/* SPDX-License-Identifier: GPL-2.0 */
/* What the semantic patches make the RDMA CM call. */
#ifndef CMA_CAPS_H
#define CMA_CAPS_H

#include <rdma/rdma_cm_caps.h>
#include <rdma/rdma_route.h>

#include "cma_fallback.h"
#include "cma_priv.h"

/*
 * Stock ib_core reads struct rdma_id_private, so that stays as it is, at the
 * address that kfree() gets. @protocol and @needs change under @priv.lock while
 * the id is idle, and are immutable after that.
 */
struct cma_id {
	struct rdma_id_private priv;
	struct rdma_caps caps;		/* of its port; empty until it has one */
	enum rdma_protocol protocol;	/* from rdma_set_protocol() */
	struct rdma_needs needs;	/* from rdma_set_needs(); none if it has no name */
	struct rdma_port_ref passed_over;	/* the last that had its address, and fell short */
	const struct sockaddr *pending_dst;	/* only while a source is being bound */
	struct cma_peer_wait wait;
};

static_assert(!offsetof(struct cma_id, priv));

static inline struct cma_id *to_cma_id(const struct rdma_id_private *id_priv)
{
	return container_of(id_priv, struct cma_id, priv);
}

static inline struct rdma_caps cma_id_caps(const struct rdma_cm_id *id)
{
	return container_of(id, struct cma_id, priv.id)->caps;
}

static inline struct cma_device *cma_device_of(const struct rdma_cm_id *id)
{
	return container_of(id, struct rdma_id_private, id)->cma_dev;
}

static inline bool cma_is_roce_gid(const struct ib_gid_attr *attr)
{
	return attr && attr->gid_type != IB_GID_TYPE_IB;
}

static inline unsigned long cma_gid_types(struct rdma_caps caps)
{
	if (!cap_roce_address(caps))
		return BIT(IB_GID_TYPE_IB);
	return cap_roce_v1_address(caps) << IB_GID_TYPE_ROCE |
	       cap_roce_v2_address(caps) << IB_GID_TYPE_ROCE_UDP_ENCAP;
}

/* cma_records.c */
extern const struct rdma_needs cma_needs;

bool cma_serves_port(const struct ib_device *device, u32 port);
struct rdma_caps *cma_copy_records(const struct ib_device *device, struct rdma_caps *cm_caps);

/* cma_default.c */
enum ib_gid_type cma_port_gid_type(const struct ib_device *device, u32 port, struct rdma_caps caps);
int cma_set_port_gid_type(const struct ib_device *device, u32 port, enum ib_gid_type gid_type);
int cma_parse_gid_type(const char *text);

/* cma_selection.c */
struct rdma_id_private *cma_alloc_id(const struct rdma_id_private *parent);
int cma_register_client(struct ib_client *client);
void cma_unregister_client(struct ib_client *client);
int cma_check_port_fit(const struct rdma_id_private *id_priv, const struct ib_device *device,
		       u32 port);
bool cma_device_fits(const struct rdma_id_private *id_priv, const struct ib_device *device);
enum ib_gid_type cma_gid_type_on_port(const struct rdma_id_private *id_priv,
				      const struct ib_device *device, u32 port,
				      struct rdma_caps caps);
enum ib_gid_type cma_new_gid_type(const struct rdma_id_private *id_priv);
enum ib_gid_type cma_bound_gid_type(const struct rdma_id_private *id_priv);
const struct ib_gid_attr *cma_skip_unfit_port(const struct rdma_id_private *id_priv,
					      const struct ib_gid_attr *sgid_attr);
const struct ib_gid_attr *cma_skip_down_port(const struct rdma_id_private *id_priv,
					     const struct ib_gid_attr *sgid_attr);
int cma_report_bind(struct rdma_id_private *id_priv, int err);
enum ib_gid_type cma_request_gid_type(const struct ib_gid_attr *sent_to,
				      enum ib_gid_type otherwise);
int cma_check_request(struct rdma_id_private *id_priv);
int cma_bind_error(int so_far, const struct ib_gid_attr *sgid_attr);
bool cma_peer_is_group(const struct rdma_cm_id *id);
bool cma_peer_is_behind_gateway(const struct rdma_id_private *id_priv);

#endif /* CMA_CAPS_H */
