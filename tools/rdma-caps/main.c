// SPDX-License-Identifier: GPL-2.0
/* rdma-caps: the options, and which command to run. */

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

static const struct command {
	const char *name;
	enum answer (*run)(char **args);
	int min_args, max_args;
	const char *synopsis;
	const char *purpose;
} commands[] = {
	{ "show", run_show, 0, 1, "[DEV[/PORT]]",
	  "what each port is and can do" },
	{ "check", run_check, 0, 2, "[ULP|CAP|P,...] [DEV/PORT]",
	  "whether a ULP would run on each port, and if not, why" },
	{ "route", run_route, 1, 9, "HOST [from ADDRESS] [dev NETDEV] [protocol P]",
	  "which port and GID index reach that host" },
	{ "gid", run_gid, 0, 1, "[DEV/PORT]",
	  "the best GID of each port, for a job that has no peer yet" },
	{ "set", run_set, 3, 3, "DEV/PORT default P",
	  "change a port's default protocol, for the RDMA CM too" },
	{ "endpoint", run_endpoint, 1, 1, "DEV/PORT",
	  "a token that describes this port to another host" },
	{ "match", run_match, 2, 2, "DEV/PORT TOKEN",
	  "whether this port is compatible with the one in the token" },
};

static const char examples[] =
	"\n"
	"Options:\n"
	"  -j, --json     print JSON\n"
	"  -p, --pretty   indent it\n"
	"  -4, -6         for route, take a host's IPv4 or IPv6 address\n"
	"  -V, --version  print the version\n"
	"  -h, --help     print this\n"
	"\n"
	"Examples:\n"
	"  rdma-caps check ipoib                     why is there no ib0?\n"
	"  rdma-caps check nfs mlx5_0/1              would NFS/RDMA run here?\n"
	"  rdma-caps check rc,atomics                which ports have both?\n"
	"  rdma-caps -j route 192.0.2.7              the device, port and GID index\n"
	"  rdma-caps set mlx5_0/1 default roce-v1\n"
	"  rdma-caps match mlx5_0/1 \"$(ssh peer rdma-caps endpoint mlx5_0/1)\"\n"
	"\n"
	"Exit status: 0 yes, 1 no, 2 could not ask.";

static const struct command *command;

void bad_usage(void)
{
	fail(CANNOT_ASK, "usage: rdma-caps %s %s", command->name, command->synopsis);
}

static enum answer help(void)
{
	puts("Usage: rdma-caps [OPTION]... COMMAND\n\nCommands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %s %s\n      %s\n", commands[i].name, commands[i].synopsis,
		       commands[i].purpose);
	puts(examples);
	return YES;
}

/* Arguments that were read from a file may still end as its lines did. */
static void strip_line_end(char *text)
{
	size_t len = strlen(text);

	while (len && (text[len - 1] == '\r' || text[len - 1] == '\n'))
		text[--len] = '\0';
}

/* Make one argument of a protocol that was typed as two, such as RoCE v2. Returns the count. */
static int join_protocols(char **args)
{
	int count = 0;

	for (char **arg = args; *arg; arg++) {
		char *both = format("%s %s", arg[0], arg[1] ?: "?");

		args[count] = *arg;
		if (**arg && arg[1] && *arg[1] && rdma_protocol_parse(both, strlen(both)) > 0) {
			args[count] = both;
			arg++;
		} else {
			free(both);
		}
		count++;
	}
	args[count] = NULL;
	return count;
}

static enum answer run(char **args)
{
	const char *name = *args ? *args++ : "show";
	int count = join_protocols(args);

	if (abbreviates(name, "help"))
		return help();
	/* "show" comes before "set", so "s" changes nothing. */
	for (command = commands; command < commands + ARRAY_SIZE(commands); command++) {
		if (!abbreviates(name, command->name))
			continue;
		if (count < command->min_args || count > command->max_args)
			bad_usage();
		if (wanted_family && command->run != run_route)
			fail(CANNOT_ASK, "only route takes -4 and -6");
		return command->run(args);
	}
	fail(CANNOT_ASK, "%s: no such command; see rdma-caps --help", name);
}

/* Exit with an answer, unless it could not be written. */
void finish(enum answer status)
{
	if (fflush(stdout) || ferror(stdout))
		fail(CANNOT_ASK, "cannot write the answer: %m");
	exit(status);
}

/* Or a socket would take the number of a closed stream, and get what is written to that. */
static void block_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd)
			exit(CANNOT_ASK);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json",	no_argument, NULL, 'j' },
		{ "pretty",	no_argument, NULL, 'p' },
		{ "help",	no_argument, NULL, 'h' },
		{ "version",	no_argument, NULL, 'V' },
		{}
	};
	int option;

	block_closed_streams();
	for (int i = 1; i < argc; i++)
		strip_line_end(argv[i]);

	/* As in iproute2, a long option may have one hyphen. */
	while ((option = getopt_long_only(argc, argv, ":jph46V", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			output_json = true;
			break;
		case 'p':
			output_pretty = true;
			break;
		case '4':
		case '6':
			wanted_family = option == '4' ? AF_INET : AF_INET6;
			break;
		case 'V':
			puts("rdma-caps " VERSION);
			finish(YES);
		case 'h':
			finish(help());
		default:
			fail(CANNOT_ASK, "the options are -j, -p, -4, -6, -V and -h; see --help");
		}
	}
	finish(run(argv + optind));
}
