// SPDX-License-Identifier: GPL-2.0
/* Cables: when a link is up, and what crossing one does to packets. */
#include <rdma/ib_pack.h>

#include "sim.h"

/* LRH, BTH and ICRC. Data counters leave out the longer headers. */
#define SIM_HEADER_BYTES (IB_LRH_BYTES + IB_BTH_BYTES + 4)

/* Ports with a delay, under sim_lock. While there is none, no sender asks for its own. */
unsigned int sim_slow_ports;

static void sim_link_update_end(struct sim_port *port)
{
	const struct sim_port *peer = port->peer;

	if (!peer || sim_port_medium(peer) != sim_port_medium(port) || port->disabled)
		sim_port_set_state(port, IB_PORT_DOWN);
	else if (sim_port_is_eth(port))
		/* Whether the far end matters is for the netdev's carrier to say. */
		sim_port_set_state(port, IB_PORT_ACTIVE);
	else if (peer->disabled)
		sim_port_set_state(port, IB_PORT_DOWN);
	else if (port->state == IB_PORT_DOWN)
		sim_port_set_state(port, IB_PORT_INIT);
}

/* Bring both ends up or down to suit the cable. */
void sim_link_update(struct sim_port *port)
{
	lockdep_assert_held(&sim_lock);

	sim_link_update_end(port);
	if (port->peer)
		sim_link_update_end(port->peer);
}

static void sim_link_set(struct sim_port *a, struct sim_port *b, bool plugged)
{
	mutex_lock(&sim_lock);
	a->peer = plugged ? b : NULL;
	b->peer = plugged ? a : NULL;
	sim_link_update_end(a);
	sim_link_update_end(b);
	mutex_unlock(&sim_lock);
}

/* Both ports must be free. They may be the same, as with a loopback plug. */
void sim_link_connect(struct sim_port *a, struct sim_port *b)
{
	sim_link_set(a, b, true);
}

void sim_link_disconnect(struct sim_port *port)
{
	if (port->peer)
		sim_link_set(port, port->peer, false);
}

static bool sim_is_slow(const struct sim_faults *faults)
{
	return faults->delay_ms || faults->jitter_ms;
}

/* The port's random sequence starts again. */
void sim_link_set_faults(struct sim_port *port, const struct sim_faults *faults)
{
	mutex_lock(&sim_lock);
	sim_slow_ports += sim_is_slow(faults) - sim_is_slow(&port->config.faults);
	port->config.faults = *faults;
	prandom_seed_state(&port->rng[0], faults->seed);
	port->rng[1] = port->rng[0];
	mutex_unlock(&sim_lock);
}

static u32 sim_draw(struct rnd_state *rng, u32 bound)
{
	return reciprocal_scale(prandom_u32_state(rng), bound);
}

/* How many of @count packets pass before one is lost. */
static u32 sim_survivors(struct rnd_state *rng, u32 count, u32 drop_ppm)
{
	u32 n = 0;

	while (n < count && sim_draw(rng, SIM_PPM) >= drop_ppm)
		n++;
	return n;
}

static void sim_count_traffic(struct sim_port *port, const struct sim_packets *packets, bool rcv)
{
	u32 payload = min(packets->length, packets->count * packets->size);
	u64 *traffic = port->traffic + rcv;

	traffic[SIM_XMIT_WORDS] += DIV_ROUND_UP(payload + packets->count * SIM_HEADER_BYTES, 4);
	traffic[SIM_XMIT_PACKETS] += packets->count;
	traffic[sim_is_multicast(packets) ? SIM_XMIT_MULTICAST : SIM_XMIT_UNICAST] +=
		packets->count;
}

/*
 * Send @packets by @out, whose link is up. Return the far end, or NULL if the
 * first is lost. Subnet management is spared, so that the link stays active.
 */
struct sim_port *sim_link_cross(struct sim_packets *packets, struct sim_port *out)
{
	const struct sim_faults *faults = &out->config.faults;
	struct rnd_state *rng = &out->rng[packets->gsi];
	struct sim_port *in = out->peer;
	u32 sent = packets->count;

	packets->hops++;
	packets->arrival = in;
	if (packets->delay_ms && sim_is_slow(faults))
		*packets->delay_ms += faults->delay_ms + sim_draw(rng, faults->jitter_ms + 1);
	if (!sent)
		return in;

	out->counters[packets->av->wire][SIM_TX] += sent;
	sim_count_traffic(out, packets, false);
	if (faults->drop_ppm && !packets->smp) {
		packets->count = sim_survivors(rng, sent, faults->drop_ppm);
		in->errors[SIM_RCV_ERRORS] += packets->count < sent;
	}
	sim_count_traffic(in, packets, true);
	return packets->count ? in : NULL;
}
