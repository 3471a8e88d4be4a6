/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing the RoCE version by what the peer answers on. */
#ifndef CMA_FALLBACK_H
#define CMA_FALLBACK_H

#include "cma_priv.h"

typedef void cma_addr_handler(int status, struct sockaddr *src_addr,
			      struct rdma_dev_addr *dev_addr, void *context);

/* An id's wait for a probe. It is set up once, under the id's handler_mutex. */
struct cma_peer_wait {
	cma_addr_handler *handler;	/* NULL unless the id has waited */
	struct workqueue_struct *wq;
	struct list_head node;		/* cma_peers_lock */
	struct work_struct resume;
	u32 answers;			/* written before @resume is queued */
};

int cma_fallback_init(void);
void cma_fallback_exit(void);
int cma_choose_version(struct rdma_id_private *id_priv, cma_addr_handler *handler,
		       struct workqueue_struct *wq);
void cma_cancel_peer_wait(struct rdma_id_private *id_priv);

#endif /* CMA_FALLBACK_H */
