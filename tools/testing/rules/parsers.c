// SPDX-License-Identifier: GPL-2.0
/* Properties of what reads outside input: names, endpoints and packet headers. */

#include "properties.h"

/* A copy on the heap, where ASan notices a read of even one byte more. */
static void *exact_copy(const void *bytes, size_t len)
{
	void *copy = malloc(len);

	EXPECT(copy);
	return memcpy(copy, bytes, len);
}

static size_t pad(struct input *input, char *text)
{
	size_t count = pick(input, 4);

	for (size_t i = 0; i < count; i++)
		text[i] = " \t\r\n"[pick(input, 4)];
	return count;
}

/* @name as a user might type it. */
static size_t respell(struct input *input, const char *name, char *text)
{
	size_t len = pad(input, text);

	for (; *name; name++) {
		if (*name != '-')
			text[len++] = pick(input, 2) ? toupper(*name) : *name;
		else if (pick(input, 4))
			text[len++] = "-_ "[pick(input, 3)];
	}
	return len + pad(input, text + len);
}

static bool same_letters(const char *text, size_t len, const char *name)
{
	for (size_t i = 0; i < len; i++) {
		name += *name == '-';
		if (isspace((u8)text[i]) || text[i] == '-' || text[i] == '_')
			continue;
		if (!*name || tolower((u8)text[i]) != *name++)
			return false;
	}
	return !*name;
}

static bool every_spelling_of_a_name_is_understood(struct input *input)
{
	int protocol = 1 + pick(input, RDMA_PROTO_COUNT - 1);
	u64 cap = BIT_ULL(pick(input, RDMA_CAP_COUNT));
	char text[64];

	EXPECT(rdma_protocol_parse(text, respell(input, rdma_protocol_name(protocol), text)) ==
	       protocol);
	EXPECT(rdma_cap_parse(text, respell(input, rdma_cap_name(cap), text)) == cap);
	return true;
}

static bool no_other_letters_spell_a_name(struct input *input)
{
	char text[64], *copy;
	size_t len = respell(input, rdma_cap_name(BIT_ULL(pick(input, RDMA_CAP_COUNT))), text);
	int protocol;
	u64 cap;

	text[pick(input, len)] = pick(input, 256);
	if (!pick(input, 4))
		len = pick(input, len + 1);
	copy = exact_copy(text, len);
	cap = rdma_cap_parse(copy, len);
	protocol = rdma_protocol_parse(copy, len);
	free(copy);

	EXPECT(!cap || same_letters(text, len, rdma_cap_name(cap)));
	EXPECT(protocol == -EINVAL || (protocol > 0 && protocol < RDMA_PROTO_COUNT));
	return cap;
}

static union ib_gid take_address(struct input *input, sa_family_t family)
{
	union ib_gid gid;

	take_bytes(input, &gid, sizeof(gid));
	if (family == AF_INET) {
		memcpy(gid.raw, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
		gid.raw[12] = 1 + gid.raw[12] % 223;
	} else if (pick(input, 4)) {
		gid.raw[0] = 0x20;
	} else {
		memcpy(gid.raw, "\xfe\x80", 2);
	}
	return gid;
}

static struct rdma_endpoint take_endpoint(struct input *input)
{
	enum rdma_protocol protocol = RDMA_PROTO_IB + pick(input, RDMA_PROTO_IWARP);
	sa_family_t family = pick(input, 2) ? AF_INET : AF_INET6;
	struct rdma_endpoint endpoint = {
		.protocol = protocol,
		.protocols = BIT(protocol) | (take_bits(input) & caps_kin(protocol)),
	};

	if (protocol == RDMA_PROTO_IB || protocol == RDMA_PROTO_OPA) {
		endpoint.gid = take_address(input, AF_INET6);
		endpoint.lid = pick(input, 256);
		endpoint.grh_required = pick(input, 2);
	} else {
		endpoint.gid = take_address(input, family);
		family = family == AF_INET ? AF_INET6 : AF_INET;
		if (pick(input, 2))
			endpoint.alt_gid = take_address(input, family);
	}
	if (protocol != RDMA_PROTO_IWARP)
		endpoint.pkey = pick(input, 2) ? 0x7fff : 1;
	if (endpoint.pkey)
		endpoint.mtu = 1024 << pick(input, 3);
	if (endpoint.pkey && pick(input, 2))
		endpoint.pkey |= 0x8000;
	endpoint.qpn = take_bits(input) & 0xffffff;
	endpoint.qkey = take_bits(input);
	return endpoint;
}

static bool an_endpoint_has_one_wire_form(struct input *input)
{
	struct rdma_endpoint endpoint = take_endpoint(input), decoded, untouched;
	u8 wire[RDMA_ENDPOINT_LEN + 1] = {}, again[RDMA_ENDPOINT_LEN], *copy;
	unsigned int changes = pick(input, 4);
	enum rdma_endpoint_fault fault;
	size_t len = RDMA_ENDPOINT_LEN;
	int err;

	EXPECT(!rdma_endpoint_encode(&endpoint, wire, NULL));
	for (unsigned int i = 0; i < changes; i++)
		take_bytes(input, &wire[pick(input, len)], 1);
	if (changes && !pick(input, 8))
		len = pick(input, sizeof(wire) + 1);

	memset(&untouched, 0x5a, sizeof(untouched));
	memset(&decoded, 0x5a, sizeof(decoded));
	copy = exact_copy(wire, len);
	err = rdma_endpoint_decode(&decoded, copy, len, &fault);
	free(copy);

	EXPECT(!err == !fault);
	if (err) {
		EXPECT(changes && !memcmp(&decoded, &untouched, sizeof(decoded)));
		return false;
	}
	EXPECT(len == (wire[0] == 1 ? 52 : 58) && !rdma_endpoint_encode(&decoded, again, NULL));
	EXPECT(!memcmp(wire + 1, again + 1, len - 1));
	return changes;
}

static bool what_a_mismatch_advises_would_work(struct input *input)
{
	struct rdma_endpoint initiator = take_endpoint(input), responder = take_endpoint(input);
	char text[RDMA_MATCH_LEN + 1];
	struct rdma_match match;
	bool compatible = rdma_endpoint_match(&initiator, &responder, &match);

	EXPECT(strlen(rdma_match_text(&match, text, sizeof(text))) < RDMA_MATCH_LEN);
	EXPECT(compatible == !!strstr(text, "compatible on"));
	if (compatible || !match.common_protocols || (match.mismatches & RDMA_MISMATCH_SUBNET) ||
	    ((match.mismatches & RDMA_MISMATCH_FAMILY) && !match.common_family))
		return false;

	initiator.protocol = __ffs(match.common_protocols);
	initiator.mtu = match.responder_mtu;
	if (match.working_pkey)
		initiator.pkey = match.working_pkey;
	if (match.mismatches & RDMA_MISMATCH_FAMILY)
		initiator.gid = initiator.alt_gid;
	EXPECT(rdma_endpoint_match(&initiator, &responder, NULL));
	return true;
}

/* An IPv6 header or a GRH, whose addresses may look like parts of an IPv4 header. */
static void put_long_header(struct input *input, union rdma_network_hdr *hdr, bool roce_v1)
{
	take_bytes(input, hdr, sizeof(*hdr));
	hdr->reserved[0] = 0x60 | (hdr->reserved[0] & 0xf);
	hdr->ibgrh.next_hdr = roce_v1 ? 0x1b : IPPROTO_UDP;
	hdr->ibgrh.dgid.raw[0] = 0x20;
	if (pick(input, 2)) {
		hdr->ibgrh.sgid.raw[12] = 0x45;
		memcpy(&hdr->ibgrh.dgid.raw[2], "\x40\0\x40\x11", 4);
	}
}

/* Only the last 20 bytes are written, as a driver does it. */
static union ib_gid put_ipv4_header(struct input *input, union rdma_network_hdr *hdr)
{
	union ib_gid own = take_address(input, AF_INET);
	struct iphdr *ip = &hdr->roce4grh;

	take_bytes(input, ip, sizeof(*ip));
	ip->version = 4;
	ip->ihl = 5;
	ip->frag_off = htons(IP_DF);
	ip->protocol = IPPROTO_UDP;
	ip->daddr = own.address.s6_addr32[3];
	ip->check = 0;
	if (pick(input, 2))
		ip->check = ip_fast_csum(ip, ip->ihl);
	return own;
}

static bool a_header_is_never_misread(struct input *input)
{
	int sent = RDMA_NETWORK_ROCE_V1 + pick(input, 3), found;
	struct caps_own_addresses own = {};
	struct rdma_wc_reader reader = { .protocol = RDMA_PROTO_ROCE_V1, .own = &own };
	union rdma_network_hdr hdr;
	union ib_gid address;

	/* The port has had an earlier packet, or this one, by a long header. */
	put_long_header(input, &hdr, sent == RDMA_NETWORK_ROCE_V1);
	caps_add_own_address(&own, &hdr.ibgrh.dgid);
	if (sent == RDMA_NETWORK_IPV4) {
		address = put_ipv4_header(input, &hdr);
		caps_add_own_address(&own, &address);
	}
	for (unsigned int others = pick(input, 4); others; others--) {
		address = take_address(input, pick(input, 2) ? AF_INET : AF_INET6);
		caps_add_own_address(&own, &address);
	}

	found = __rdma_wc_network_type(&reader, &hdr);
	EXPECT(found == sent || found == -ENOTUNIQ);
	return found == sent && hdr.ibgrh.sgid.raw[12] == 0x45;
}

const struct property parser_properties[] = {
	{ "every spelling of a name is understood", every_spelling_of_a_name_is_understood },
	{ "no other letters spell a name", no_other_letters_spell_a_name },
	{ "an endpoint has one wire form", an_endpoint_has_one_wire_form },
	{ "what a mismatch advises would work", what_a_mismatch_advises_would_work },
	{ "a header is never misread", a_header_is_never_misread },
	{}
};
