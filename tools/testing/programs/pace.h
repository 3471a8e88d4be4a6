/* SPDX-License-Identifier: GPL-2.0 */
/* A "paced" sender sends a message for each line of input, and prints one once it is through. */
#ifndef PACE_H
#define PACE_H

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PACED	INT_MAX

static inline int parse_messages(const char *text)
{
	return strcmp(text, "paced") ? atoi(text) : PACED;
}

static inline void await_turn(int messages)
{
	if (messages == PACED && getchar() == EOF)
		exit(0);
}

static inline void end_turn(int messages)
{
	if (messages == PACED) {
		putchar('\n');
		fflush(stdout);
	}
}

#endif /* PACE_H */
