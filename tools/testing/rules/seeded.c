// SPDX-License-Identifier: GPL-2.0
/* seeded SEED ROUNDS: try each property on so many random inputs. */

#include "properties.h"

static bool try_all(const struct property *property, unsigned long rounds)
{
	bool passed = true;

	for (; property->name; property++) {
		unsigned long telling = 0;

		for (unsigned long round = 0; round < rounds; round++) {
			int32_t words[64];
			struct input input = { (u8 *)words, sizeof(words) };

			for (size_t i = 0; i < ARRAY_SIZE(words); i++)
				words[i] = mrand48();
			telling += property->holds(&input);
		}
		printf("%s - %s: %lu of %lu inputs reached its case\n", telling ? "ok" : "not ok",
		       property->name, telling, rounds);
		passed &= telling > 0;
	}
	return passed;
}

int main(int argc, char **argv)
{
	bool passed;

	EXPECT(argc == 3);
	setlinebuf(stdout);
	srand48(atol(argv[1]));
	passed = try_all(parser_properties, atol(argv[2]));
	passed &= try_all(verdict_properties, atol(argv[2]));
	return !passed;
}
