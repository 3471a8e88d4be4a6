// SPDX-License-Identifier: GPL-2.0
/* rdma-caps: the options, and which command to run. */

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

static const struct command {
	const char *name;
	enum answer (*run)(char **args);
	int min_args, max_args;
	const char *options;	/* those that it takes, beside -j, -p and --no-module */
	const char *synopsis;
	const char *purpose;
} commands[] = {
	{ "show", run_show, 0, 1, "d", "[DEV[/PORT]]",
	  "what each port is, and with -d, what it can do" },
	{ "check", run_check, 0, 2, "c", "[ULP|CAP|user:CAP|P,...] [DEV/PORT]",
	  "whether a ULP would work on each port now, and if not, why" },
	{ "route", run_route, 1, 9, "46", "HOST [from ADDRESS] [dev NETDEV] [protocol P]",
	  "which port and GID index reach that host" },
	{ "probe", run_probe, 1, 9, "46", "HOST[:PORT] [from ADDRESS] [dev NETDEV] [protocol P]",
	  "ask that host, and name the first thing that is wrong on the way" },
	{ "gid", run_gid, 0, 7, "46", "[all] [DEV/PORT] [SUBNET] [protocol P]",
	  "the best GID of each port, for a job that has no peer yet" },
	{ "set", run_set, 3, 3, "r", "DEV/PORT|all default P|auto | fallback on|off",
	  "change the default protocol, for later boots too; or let the RDMA CM leave it" },
	{ "endpoint", run_endpoint, 1, 1, "46", "DEV/PORT",
	  "a token that describes this port to another host" },
	{ "env", run_env, 1, 10, "46", "nccl|ucx|perftest [HOST|SUBNET]",
	  "shell variables that give a program the right ports and GIDs" },
	{ "match", run_match, 2, 2, "46", "DEV/PORT TOKEN",
	  "whether this port can connect to the one in the token" },
	{ "restore", run_restore, 0, 1, "", "[DEV]",
	  "give ports the defaults that set has stored; udev runs this" },
	{ "sync", run_sync, 0, 1, "", "[DEV]",
	  "give a stock RDMA CM the ports' defaults; udev runs this" },
};

static const char examples[] =
	"\n"
	"A netdev will do for DEV/PORT, and the reverse.\n"
	"\n"
	"Options:\n"
	"  -j, --json       print JSON\n"
	"  -p, --pretty     indent it\n"
	"  -d, --details    for show, print all that is known\n"
	"  -4, -6           keep to IPv4 or IPv6\n"
	"      --capable    for check, judge the port's capabilities alone\n"
	"      --runtime    for set, store nothing\n"
	"      --no-module  answer as if rdma_caps.ko were not loaded\n"
	"  -V, --version    print the version\n"
	"  -h, --help       print this\n"
	"\n"
	"Examples:\n"
	"  rdma-caps check ipoib                     why is there no ib0?\n"
	"  rdma-caps check nfs mlx5_0/1              would NFS/RDMA work here?\n"
	"  rdma-caps check user:rc,user:atomics      where can a program use both?\n"
	"  rdma-caps -j route 192.0.2.2              the device, port and GID index\n"
	"  eval \"$(rdma-caps env ucx 192.0.2.2)\"\n"
	"  rdma-caps probe 192.0.2.2:4420            why does the connection time out?\n"
	"  rdma-caps set mlx5_0/1 default roce-v1\n"
	"  rdma-caps match mlx5_0/1 \"$(ssh peer rdma-caps endpoint mlx5_0/1)\"\n"
	"\n"
	"Exit status: 0 yes, 1 no, 2 could not ask or cannot tell.";

bool capable_only, runtime_only;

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
		char *pair = format("%s %s", arg[0], arg[1] ?: "?");

		args[count] = *arg;
		if (**arg && arg[1] && *arg[1] && rdma_protocol_parse(pair, strlen(pair)) > 0) {
			args[count] = pair;
			arg++;
		} else {
			free(pair);
		}
		count++;
	}
	args[count] = NULL;
	return count;
}

static void allow_option(bool given, char letter, const char *name)
{
	if (given && !strchr(command->options, letter))
		fail(CANNOT_ASK, "%s does not take %s", command->name, name);
}

/* "show" comes before "set", so "s" changes nothing. */
static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (abbreviates(name, commands[i].name))
			return &commands[i];
	return NULL;
}

static enum answer run(char **args, const char *unknown_option)
{
	const char *name = *args ? *args++ : "show";
	int count = join_protocols(args);

	command = find_command(name);
	if (command && command->run == run_env)
		on_exit(fail_the_eval, NULL);
	if (unknown_option)
		fail(CANNOT_ASK, "%s: no such option; see rdma-caps --help", unknown_option);
	if (abbreviates(name, "help"))
		return help();
	if (!command)
		fail(CANNOT_ASK, "%s: no such command; see rdma-caps --help", name);
	if (count < command->min_args || count > command->max_args)
		bad_usage();
	allow_option(wanted_family, '4', "-4 or -6");
	allow_option(output_details, 'd', "-d");
	allow_option(capable_only, 'c', "--capable");
	allow_option(runtime_only, 'r', "--runtime");
	return command->run(args);
}

/* Exit with an answer, unless it could not be written. */
void finish(enum answer status)
{
	if (fflush(stdout) || ferror(stdout))
		fail(CANNOT_ASK, "cannot write the answer: %m");
	exit(status);
}

/* A socket must not take the number of a closed stream, and so get what is written to that. */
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
		{ "details",	no_argument, NULL, 'd' },
		{ "capable",	no_argument, NULL, 'c' },
		{ "runtime",	no_argument, NULL, 'r' },
		{ "no-module",	no_argument, NULL, 'n' },
		{ "help",	no_argument, NULL, 'h' },
		{ "version",	no_argument, NULL, 'V' },
		{}
	};
	const char *unknown_option = NULL;
	int option;

	block_closed_streams();
	for (int i = 1; i < argc; i++)
		strip_line_end(argv[i]);

	/* As in iproute2, a long option may have one hyphen. */
	while ((option = getopt_long_only(argc, argv, ":jpdh46V", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			output_json = true;
			break;
		case 'p':
			output_pretty = true;
			break;
		case 'd':
			output_details = true;
			break;
		case 'c':
			capable_only = true;
			break;
		case 'r':
			runtime_only = true;
			break;
		case 'n':
			ignore_module = true;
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
			/* How to fail depends on the command, which may come later. */
			unknown_option = unknown_option ?: argv[optind - 1];
		}
	}
	finish(run(argv + optind, unknown_option));
}
