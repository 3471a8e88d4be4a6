// SPDX-License-Identifier: GPL-2.0
/*
 * count-run COMMAND [ARG]...: the nanoseconds of CPU that a command and its
 * children take, in the kernel too. In a counting guest they are instructions.
 * It prints the quartiles of five runs, so the first run's cold caches do not count.
 */

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define RUNS	5

static long long nanoseconds(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

static int compare(const void *a, const void *b)
{
	long long left = *(const long long *)a, right = *(const long long *)b;

	return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
	posix_spawn_file_actions_t quiet;
	long long took[RUNS];

	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	for (int run = 0; run < RUNS; run++) {
		struct rusage usage;
		int status;
		pid_t pid;

		if (argc < 2 || posix_spawn(&pid, argv[1], &quiet, NULL, argv + 1, environ) ||
		    wait4(pid, &status, 0, &usage) < 0 || status)
			errx(1, "%s failed", argv[1] ?: "nothing");
		took[run] = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
	}
	qsort(took, RUNS, sizeof(*took), compare);
	printf("%lld %lld %lld\n", took[RUNS / 4], took[RUNS / 2], took[RUNS * 3 / 4]);
	return 0;
}
