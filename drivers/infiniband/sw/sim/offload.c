// SPDX-License-Identifier: GPL-2.0
/* IPoIB's checksum and segmentation offloads, for IPv4, which is all that it asks for. */
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>

#include "verbs.h"

struct sim_ipoib_frame {
	__be16 protocol;
	u16 reserved;
	struct iphdr ip;
};

#define SIM_IPOIB_HLEN offsetof(struct sim_ipoib_frame, ip)

/* The IP header, if @length bytes hold one of a whole datagram. */
static struct iphdr *sim_frame_ip(struct sim_ipoib_frame *frame, u32 length)
{
	struct iphdr *ip = &frame->ip;

	if (length < sizeof(*frame) || frame->protocol != htons(ETH_P_IP) ||
	    ip->version != IPVERSION || ip->ihl * 4 < sizeof(*ip) ||
	    SIM_IPOIB_HLEN + ip->ihl * 4 > length || ip_is_fragment(ip))
		return NULL;
	return ip;
}

static void *sim_ip_payload(struct iphdr *ip)
{
	return (void *)ip + ip->ihl * 4;
}

static int sim_ip_payload_len(const struct iphdr *ip)
{
	return ntohs(ip->tot_len) - ip->ihl * 4;
}

/* The checksum field of a TCP or UDP packet that lies within @length bytes. */
static __sum16 *sim_transport_field(struct iphdr *ip, u32 length)
{
	if (SIM_IPOIB_HLEN + ntohs(ip->tot_len) > length)
		return NULL;
	if (ip->protocol == IPPROTO_TCP && sim_ip_payload_len(ip) >= (int)sizeof(struct tcphdr))
		return sim_ip_payload(ip) + offsetof(struct tcphdr, check);
	if (ip->protocol == IPPROTO_UDP && sim_ip_payload_len(ip) >= (int)sizeof(struct udphdr))
		return sim_ip_payload(ip) + offsetof(struct udphdr, check);
	return NULL;
}

static __sum16 sim_transport_sum(struct iphdr *ip)
{
	int length = sim_ip_payload_len(ip);

	return csum_tcpudp_magic(ip->saddr, ip->daddr, length, ip->protocol,
				 csum_partial(sim_ip_payload(ip), length, 0));
}

void sim_offload_set_checksums(void *frame, u32 length)
{
	struct iphdr *ip = sim_frame_ip(frame, length);
	__sum16 *field;

	if (!ip)
		return;

	ip_send_check(ip);
	field = sim_transport_field(ip, length);
	if (field) {
		*field = 0;
		*field = sim_transport_sum(ip) ?: CSUM_MANGLED_0;
	}
}

bool sim_offload_checksums_ok(void *frame, u32 length)
{
	struct iphdr *ip = sim_frame_ip(frame, length);

	return ip && !ip_fast_csum(ip, ip->ihl) && sim_transport_field(ip, length) &&
	       !sim_transport_sum(ip);
}

bool sim_offload_can_segment(const void *header, u32 hlen)
{
	const struct iphdr *ip = sim_frame_ip((void *)header, hlen);

	return ip && ip->protocol == IPPROTO_TCP &&
	       SIM_IPOIB_HLEN + ip->ihl * 4 + sizeof(struct tcphdr) <= hlen;
}

/* Make the request's header, in @frame, that of the segment at @offset in its payload. */
void sim_offload_segment(void *frame, u32 length, u32 index, u32 offset, bool last)
{
	struct iphdr *ip = frame + SIM_IPOIB_HLEN;
	struct tcphdr *tcp = sim_ip_payload(ip);

	ip->tot_len = htons(length - SIM_IPOIB_HLEN);
	be16_add_cpu(&ip->id, index);
	be32_add_cpu(&tcp->seq, offset);
	if (index)
		tcp->cwr = 0;
	if (!last) {
		tcp->fin = 0;
		tcp->psh = 0;
	}
	sim_offload_set_checksums(frame, length);
}
