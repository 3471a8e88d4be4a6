/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A property of the rules is tried on one input, which it reads as a stream of choices.
 * So the same properties serve seeded.c and libFuzzer. One that does not hold aborts.
 */
#ifndef RULES_PROPERTIES_H
#define RULES_PROPERTIES_H

#include <stdlib.h>

#include "caps/rules/rules.h"

struct input {
	const u8 *bytes;
	size_t left;
};

/* Returns whether the input reached the case of interest, so that a run can prove that some do. */
struct property {
	const char *name;
	bool (*holds)(struct input *input);
};

/* Each list ends in a row without a name. */
extern const struct property parser_properties[];
extern const struct property verdict_properties[];

#define EXPECT(condition) do {								\
	if (!(condition)) {								\
		fprintf(stderr, "%s:%d: %s: expected %s\n", __FILE__, __LINE__, __func__,	\
			#condition);							\
		abort();								\
	}										\
} while (0)

/* An input that has run out gives zeros. */
static inline void take_bytes(struct input *input, void *to, size_t len)
{
	size_t have = len < input->left ? len : input->left;

	memset(to, 0, len);
	if (have)
		memcpy(to, input->bytes, have);
	input->bytes += have;
	input->left -= have;
}

static inline u64 take_bits(struct input *input)
{
	u64 bits;

	take_bytes(input, &bits, sizeof(bits));
	return bits;
}

/* A number below @count, which is at most 256. */
static inline unsigned int pick(struct input *input, unsigned int count)
{
	u8 byte;

	take_bytes(input, &byte, 1);
	return byte % count;
}

#endif /* RULES_PROPERTIES_H */
