/* SPDX-License-Identifier: GPL-2.0 */
/* What the semantic patches make the RDMA CM call. */
#ifndef CMA_CAPS_H
#define CMA_CAPS_H

#include <rdma/rdma_cm_caps.h>

struct rdma_id_private;

/* cma_default.c */
extern const struct rdma_needs cma_needs;

unsigned long cma_caps_gid_types(const struct ib_device *device, u32 port);
enum ib_gid_type cma_caps_default_gid_type(const struct ib_device *device, u32 port);
int cma_caps_set_default_gid_type(const struct ib_device *device, u32 port,
				  enum ib_gid_type gid_type);
int cma_caps_parse_gid_type(const char *text);

/* cma_selection.c */
struct rdma_id_private *cma_caps_alloc_id(const struct rdma_id_private *parent);
bool cma_caps_names_protocol(const struct rdma_id_private *id_priv);
int cma_caps_check_port(const struct rdma_id_private *id_priv, const struct ib_device *device,
			u32 port);
bool cma_caps_device_fits(const struct rdma_id_private *id_priv, const struct ib_device *device);
enum ib_gid_type cma_caps_gid_type(const struct rdma_id_private *id_priv,
				   const struct ib_device *device, u32 port);
enum ib_gid_type cma_caps_bound_gid_type(const struct rdma_id_private *id_priv);
const struct ib_gid_attr *cma_caps_admit(const struct rdma_id_private *id_priv,
					 const struct ib_gid_attr *sgid_attr);
void cma_caps_expect(struct rdma_id_private *id_priv, const struct sockaddr *dst);
const struct ib_gid_attr *cma_caps_yield(const struct rdma_id_private *id_priv,
					 const struct ib_gid_attr *sgid_attr);
int cma_caps_bind_error(int so_far, const struct ib_gid_attr *sgid_attr);
int cma_caps_port_state(const struct rdma_id_private *id_priv, struct ib_device *device, u32 port,
			enum ib_port_state *state);
int cma_caps_port_gid(const struct rdma_id_private *id_priv, struct ib_device *device, u32 port,
		      union ib_gid *gid);
int cma_caps_follow_route(struct rdma_id_private *id_priv);

#endif /* CMA_CAPS_H */
