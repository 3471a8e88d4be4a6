// SPDX-License-Identifier: GPL-2.0
/* Print Documentation/ulp-needs.csv, from the declarations that the tool has. */

#include <stdio.h>

#include "tool.h"

/* The table is only listed, so no name is looked up. */
bool same_name(const char *typed, const char *name)
{
	return false;
}

static void print_caps(u64 caps)
{
	char names[RDMA_VERDICT_LEN];
	struct seq_buf text = caps_text(names, sizeof(names));

	caps_print_caps(&text, caps, " ");
	printf("%s,", names);
}

int main(void)
{
	puts("ULP,Requires,And one of,Uses if present,At least");
	for (const struct ulp *ulp = ulps; ulp->needs.name; ulp++) {
		const char *separator = "";

		printf("%s,", ulp->needs.name);
		print_caps(ulp->needs.required);
		print_caps(ulp->needs.any_of);
		print_caps(ulp->needs.optional);
		for (int limit = 0; limit < RDMA_LIMIT_COUNT; limit++) {
			if (!ulp->needs.min[limit])
				continue;
			printf("%s%s=%u", separator, rdma_limit_name(limit), ulp->needs.min[limit]);
			separator = " ";
		}
		putchar('\n');
	}
	return 0;
}
