// SPDX-License-Identifier: GPL-2.0
/* The kernel's functions that the rules call, for a program. */

#include <stdarg.h>

#include "kernel_env.h"

void seq_buf_printf(struct seq_buf *text, const char *fmt, ...)
{
	size_t used = seq_buf_used(text);
	va_list args;

	va_start(args, fmt);
	vsnprintf(text->buffer + used, text->size - used, fmt, args);
	va_end(args);
}

/* 0 if the checksum of an IPv4 header of so many 32-bit words is right. */
u16 ip_fast_csum(const void *header, unsigned int words)
{
	const u8 *bytes = header;
	u32 sum = 0;

	for (unsigned int i = 0; i < 4 * words; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return htons(~sum & 0xffff);
}
