// SPDX-License-Identifier: GPL-2.0
/*
 * count-run COMMAND [ARG]...: the nanoseconds of CPU that a command and its
 * children take, in the kernel too. In a counting guest they are instructions.
 * The least of three runs leaves out cold caches.
 */

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/resource.h>
#include <sys/wait.h>

static long long nanoseconds(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

int main(int argc, char **argv)
{
	posix_spawn_file_actions_t quiet;
	long long least = LLONG_MAX;

	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	for (int run = 0; run < 3; run++) {
		struct rusage usage;
		long long took;
		int status;
		pid_t pid;

		if (argc < 2 || posix_spawn(&pid, argv[1], &quiet, NULL, argv + 1, environ) ||
		    wait4(pid, &status, 0, &usage) < 0 || status)
			errx(1, "%s failed", argv[1] ?: "nothing");
		took = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
		least = took < least ? took : least;
	}
	printf("%lld\n", least);
	return 0;
}
