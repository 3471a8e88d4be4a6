/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the rules take from the kernel's headers, for a program. The build includes
 * this ahead of each file. Only the layouts of packets must equal the kernel's: the
 * other values never leave the program.
 */
#ifndef RDMA_CAPS_KERNEL_ENV_H
#define RDMA_CAPS_KERNEL_ENV_H

#include <assert.h>
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <linux/types.h>
#include <rdma/ib_user_ioctl_verbs.h>
/* libibverbs defines this for itself. */
#undef RDMA_UAPI_PTR

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

/* For the numbers of drivers that this host's headers may lack. */
#include "../../compat/compat.h"

#ifdef __CHECKER__
#define __force				__attribute((force))
#else
#define __force
#endif
#define noinline
#define notrace
#define likely(condition)		(condition)
#define unlikely(condition)		(condition)
#define __packed			__attribute((packed))
#define __noreturn			__attribute((noreturn))
#define __printf(fmt, args)		__attribute((format(printf, fmt, args)))
#define __maybe_unused			__attribute((unused))
#define EXPORT_SYMBOL_GPL(symbol)	static_assert(sizeof(#symbol), "")
#define EXPORT_SYMBOL_IF_KUNIT		EXPORT_SYMBOL_GPL

#define ARRAY_SIZE(array)		(sizeof(array) / sizeof(*(array)))
#define U16_MAX				UINT16_MAX
#define BIT(number)			(1UL << (number))
#define BIT_ULL(number)			(1ULL << (number))
#define GENMASK_ULL(high, low)		((2ULL << (high)) - BIT_ULL(low))
#define GENMASK				GENMASK_ULL
#define __ffs				__builtin_ctzl
#define __ffs64				__builtin_ctzll
#define hweight64			__builtin_popcountll

#define cpu_to_be16(value)		((__force __be16)htobe16(value))
#define cpu_to_be32(value)		((__force __be32)htobe32(value))
#define cpu_to_be64(value)		((__force __be64)htobe64(value))
#define be16_to_cpu(value)		be16toh((__force u16)(value))
#define be32_to_cpu(value)		be32toh((__force u32)(value))

/* A program's rules run in one thread, so they need no barrier. */
#define smp_load_acquire(pointer)	(*(pointer))
/* Likewise. */
#define smp_store_release(pointer, new)	(*(pointer) = (new))

#define DECLARE_BITMAP(name, bits)	bool name[bits]
#define test_bit(number, bitmap)	((bitmap)[number])
#define set_bit(number, bitmap)		((bitmap)[number] = true)

static inline u32 hash_32(u32 value, unsigned int bits)
{
	return value * 2654435761U >> (32 - bits);
}

/* As in the kernel, text that does not fit is cut off. */
struct seq_buf {
	char *buffer;
	size_t size;
};

static inline void seq_buf_init(struct seq_buf *text, char *buffer, size_t size)
{
	*text = (struct seq_buf){ buffer, size };
}

static inline size_t seq_buf_used(const struct seq_buf *text)
{
	return strlen(text->buffer);
}

void seq_buf_printf(struct seq_buf *text, const char *fmt, ...) __printf(2, 3);

#define IPV6_ADDR_LINKLOCAL		1
#define ipv6_addr_any			IN6_IS_ADDR_UNSPECIFIED
#define ipv6_addr_v4mapped		IN6_IS_ADDR_V4MAPPED
#define ipv6_addr_is_multicast		IN6_IS_ADDR_MULTICAST
#define ipv4_is_multicast(addr)		IN_MULTICAST(ntohl(addr))
#define ipv4_is_lbcast(addr)		((addr) == INADDR_BROADCAST)
#define ipv4_is_linklocal_169(addr)	(ntohl(addr) >> 16 == 0xa9fe)

static inline int ipv6_addr_type(const struct in6_addr *addr)
{
	bool link_local = IN6_IS_ADDR_LINKLOCAL(addr) || IN6_IS_ADDR_MC_LINKLOCAL(addr);

	return link_local ? IPV6_ADDR_LINKLOCAL : 0;
}

u16 ip_fast_csum(const void *header, unsigned int words);

struct cred;
struct ib_client;
struct ib_gid_attr;

#define IB_DEVICE_NAME_MAX		64
#define IB_WC_WITH_VLAN			BIT(0)
#define IB_WC_WITH_NETWORK_HDR_TYPE	BIT(1)

enum {
	RDMA_CORE_CAP_IB_MAD			= BIT(0),
	RDMA_CORE_CAP_IB_SMI			= BIT(1),
	RDMA_CORE_CAP_IB_CM			= BIT(2),
	RDMA_CORE_CAP_IW_CM			= BIT(3),
	RDMA_CORE_CAP_IB_SA			= BIT(4),
	RDMA_CORE_CAP_OPA_MAD			= BIT(5),
	RDMA_CORE_CAP_AF_IB			= BIT(6),
	RDMA_CORE_CAP_ETH_AH			= BIT(7),
	RDMA_CORE_CAP_OPA_AH			= BIT(8),
	RDMA_CORE_CAP_IB_GRH_REQUIRED		= BIT(9),
	RDMA_CORE_CAP_PROT_IB			= BIT(10),
	RDMA_CORE_CAP_PROT_ROCE			= BIT(11),
	RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP	= BIT(12),
	RDMA_CORE_CAP_PROT_IWARP		= BIT(13),
	RDMA_CORE_CAP_PROT_RAW_PACKET		= BIT(14),
	RDMA_CORE_CAP_PROT_USNIC		= BIT(15),
};

/* RDMA netlink has the same values. */
enum ib_port_state { IB_PORT_NOP, IB_PORT_DOWN, IB_PORT_INIT, IB_PORT_ARMED, IB_PORT_ACTIVE };
enum ib_gid_type { IB_GID_TYPE_IB, IB_GID_TYPE_ROCE, IB_GID_TYPE_ROCE_UDP_ENCAP };
enum ib_qp_type { IB_QPT_SMI, IB_QPT_GSI, IB_QPT_RC, IB_QPT_UC, IB_QPT_UD };
enum { RDMA_NETWORK_IB, RDMA_NETWORK_ROCE_V1, RDMA_NETWORK_IPV4, RDMA_NETWORK_IPV6 };

union ib_gid {
	u8 raw[16];
	struct in6_addr address;
	struct {
		__be64 subnet_prefix;
		__be64 interface_id;
	} global;
};

union rdma_network_hdr {
	struct {
		u8 version_to_length[6];
		u8 next_hdr;
		u8 hop_limit;
		union ib_gid sgid;
		union ib_gid dgid;
	} ibgrh;
	struct {
		u8 reserved[20];
		struct iphdr roce4grh;
	};
};

#endif /* RDMA_CAPS_KERNEL_ENV_H */
