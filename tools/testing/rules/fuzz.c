// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry point. Each property reads the same input. */

#include "properties.h"

int fuzz_one_input(const u8 *bytes, size_t len) asm("LLVMFuzzerTestOneInput");

static void try_all(const struct property *property, const u8 *bytes, size_t len)
{
	for (; property->name; property++)
		property->holds(&(struct input){ bytes, len });
}

int fuzz_one_input(const u8 *bytes, size_t len)
{
	try_all(parser_properties, bytes, len);
	try_all(verdict_properties, bytes, len);
	return 0;
}
