/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CAPS_VERBS_H
#define CAPS_VERBS_H

/**
 * DOC: Verbs
 *
 * This layer is for ULPs that exchange endpoints by themselves. It wraps a few of ib_core's
 * verbs so that they keep to one protocol.
 *
 * qp.c settles a QP's protocol as the QP is created. ah.c turns a peer's endpoint, or a
 * received datagram's path, into an address vector: it picks a source GID of the right
 * protocol, and has the routing layer find the next hop. reader.c sets up the inline
 * completion readers, and watches the addresses by which they tell RoCE headers apart.
 * probe.c uses all three, as a ULP would, to ask a peer which protocols reach it.
 */

#include "../route/route.h"

#endif /* CAPS_VERBS_H */
