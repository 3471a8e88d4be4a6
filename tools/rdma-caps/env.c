// SPDX-License-Identifier: GPL-2.0
/*
 * The command "env": the variables by which NCCL, UCX and perftest choose their ports and
 * GIDs. Each takes one GID index for all its ports, though the ports' indexes may differ.
 */

#include <stdlib.h>
#include <unistd.h>

#include "path.h"

#define NCCL_MAX_PORTS	32
#define MAX_VARIABLES	8

/* The ports to use, each with its path. There is at least one. */
struct rails {
	struct path *paths;
	size_t count;
};

/* One without a value is unset, so that none stays from an earlier answer. */
static struct variable {
	const char *name, *value;
} variables[MAX_VARIABLES];
static size_t variable_count;

static void set_variable(const char *name, const char *value)
{
	variables[variable_count++] = (struct variable){ name, value };
}

static bool is_roce(const struct path *path)
{
	return caps_protocol_has(path->offer.protocol, FACT_ROCE);
}

typedef bool (*rail_test)(const struct path *path, const struct path *model);

static size_t count_rails(const struct rails *rails, rail_test test, const struct path *model)
{
	size_t count = 0;

	for (size_t i = 0; i < rails->count; i++)
		count += test(&rails->paths[i], model);
	return count;
}

static void keep_rails(struct rails *rails, rail_test test, struct path model, const char *why)
{
	size_t kept = 0;

	for (struct path *path = rails->paths; path < rails->paths + rails->count; path++) {
		if (test(path, &model))
			rails->paths[kept++] = *path;
		else
			note("%s is left out: %s", port_name(path->port), why);
	}
	rails->count = kept;
}

/* The first of the rails that the most others are like. */
static struct path commonest(const struct rails *rails, rail_test is_like)
{
	size_t most = 0, best = 0, count;

	for (size_t i = 0; i < rails->count && most < rails->count - i; i++) {
		count = count_rails(rails, is_like, &rails->paths[i]);
		if (count > most) {
			most = count;
			best = i;
		}
	}
	return rails->paths[best];
}

static bool all_alike(const struct rails *rails, rail_test is_like)
{
	return count_rails(rails, is_like, rails->paths) == rails->count;
}

static bool same_index(const struct path *path, const struct path *model)
{
	return path->gid_index == model->gid_index;
}

static bool same_pkey_index(const struct path *path, const struct path *model)
{
	return path->pkey_index == model->pkey_index;
}

static bool same_fabric(const struct path *path, const struct path *model)
{
	return path->offer.protocol == model->offer.protocol &&
	       !((path->pkey ^ model->pkey) & CAPS_PKEY_PARTITION) &&
	       (!is_roce(path) || gid_family(&path->gid) == gid_family(&model->gid));
}

/* A RoCE port with nothing but a link-local address has not been set up for the job. */
static bool is_set_up(const struct path *path, const struct path *model)
{
	return !is_roce(path) || !gid_is_link_local(&path->gid);
}

static char *port_list(const struct rails *rails, const char *program)
{
	char *list = NULL;

	for (const struct path *path = rails->paths; path < rails->paths + rails->count; path++) {
		const char *name = path->port->device->name;

		if (strpbrk(name, ",:"))
			fail(CANNOT_ASK, "%s: %s cannot name a device with , or : in it: rename it",
			     name, program);
		list = join(list, ",", format("%s:%u", name, path->port->number));
	}
	return list;
}

static char *common_subnet(const struct rails *rails)
{
	struct subnet subnet = { rails->paths->gid, gid_family(&rails->paths->gid), 128 };

	for (size_t i = 1; i < rails->count; i++)
		while (!subnet_has(&subnet, &rails->paths[i].gid))
			subnet.length--;
	return subnet_text(&subnet);
}

/* Without an index, NCCL 2.21 and later search each port's table by version, family and range. */
static void for_nccl(struct rails *rails)
{
	const struct path *first = rails->paths;
	const char *family = gid_family(&first->gid) == AF_INET ? "AF_INET" : "AF_INET6";
	bool searches;

	if (!all_alike(rails, same_pkey_index))
		keep_rails(rails, same_pkey_index, commonest(rails, same_pkey_index),
			   "its P_Key has another index");
	if (rails->count > NCCL_MAX_PORTS)
		fail(CANNOT_ASK, "NCCL takes %d ports at most: name a subnet", NCCL_MAX_PORTS);
	searches = is_roce(first) && !all_alike(rails, same_index);

	set_variable("NCCL_IB_HCA", format("=%s", port_list(rails, "NCCL")));
	set_variable("NCCL_IB_PKEY", first->pkey_index ? format("%u", first->pkey_index) : NULL);
	set_variable("NCCL_IB_GID_INDEX",
		     is_roce(first) && !searches ? format("%d", first->gid_index) : NULL);
	set_variable("NCCL_IB_ROCE_VERSION_NUM",
		     !searches ? NULL : first->offer.protocol == RDMA_PROTO_ROCE_V1 ? "1" : "2");
	set_variable("NCCL_IB_ADDR_FAMILY", searches ? family : NULL);
	set_variable("NCCL_IB_ADDR_RANGE", searches ? common_subnet(rails) : NULL);
}

/* Left to itself, UCX takes the first row of the best kind: v2 before v1, then IPv4 first. */
static bool ucx_finds_row(const struct path *path, const struct path *model)
{
	int best_kind = -1, best = NO_ROW;

	for (int index = 0; gid_slot(path->port, index); index++) {
		enum ib_gid_type type = row_type(path->port, index);
		int kind = 2 * (type == IB_GID_TYPE_ROCE_UDP_ENCAP) +
			   (gid_family(&gid_slot(path->port, index)->gid) == AF_INET);

		if (type && kind > best_kind) {
			best_kind = kind;
			best = index;
		}
	}
	return best == path->gid_index;
}

/* UCX pairs any two RoCE ports, unless it is told that rails do not reach one another. */
static bool rails_are_apart(const struct rails *rails)
{
	for (size_t i = 1; i < rails->count; i++) {
		const struct path *other = &rails->paths[i];
		struct query query = { { .netdev = rails->paths->netdev },
				       gid_family(&other->gid),
				       rails->paths->src,
				       neighbour_of(&other->src),
				       .by_verbs = true };

		if (port_path(rails->paths->port, &query).cause)
			return true;
	}
	return false;
}

static void for_ucx(struct rails *rails)
{
	struct path model = commonest(rails, same_index);
	bool roce = is_roce(&model), searches = false;
	u16 partition = model.pkey & CAPS_PKEY_PARTITION;

	if (roce && !all_alike(rails, same_index)) {
		searches = count_rails(rails, ucx_finds_row, NULL) >
			   count_rails(rails, same_index, &model);
		keep_rails(rails, searches ? ucx_finds_row : same_index, model,
			   "UCX takes one GID index, and would not find this port's by itself");
	}

	set_variable("UCX_NET_DEVICES", port_list(rails, "UCX"));
	set_variable("UCX_IB_GID_INDEX", roce && !searches ? format("%d", model.gid_index) : NULL);
	set_variable("UCX_IB_ROCE_LOCAL_SUBNET", roce && rails_are_apart(rails) ? "y" : NULL);
	set_variable("UCX_IB_PKEY", !roce && partition != CAPS_PKEY_PARTITION ?
				    format("0x%04x", partition) : NULL);
}

/* perftest reads no variable, and uses one port. */
static void for_perftest(struct rails *rails)
{
	const struct path *path = rails->paths;
	const char *name = path->port->device->name, *how = format("-x %d", path->gid_index);
	bool is_one_word = !strpbrk(name, " \t\n*?[");

	if (path->offer.protocol == RDMA_PROTO_IWARP)
		how = "-R";
	else if (path->pkey_index)
		how = format("%s --pkey_index=%u", how, path->pkey_index);
	if (!is_one_word)
		note("%s: the shell would split this name: use \"$RDMA_DEVICE\"", name);

	set_variable("RDMA_DEVICE", name);
	set_variable("RDMA_PORT", format("%u", path->port->number));
	set_variable("RDMA_GID_INDEX", format("%d", path->gid_index));
	set_variable("PERFTEST_ARGS",
		     is_one_word ? format("-d %s -i %u %s", name, path->port->number, how) : NULL);
}

static const struct program {
	const char *name;
	void (*choose)(struct rails *rails);
	u64 traits;		/* of the protocols that it runs on */
	bool one_rail;
} programs[] = {
	{ "nccl", for_nccl, FACT_IB_TRANSPORT },
	{ "ucx", for_ucx, FACT_IB_TRANSPORT },
	{ "perftest", for_perftest, FACT_CONNECTS, true },
};

static void add_rail(struct rails *rails, const struct path *path, const struct program *program)
{
	if (path->cause || !caps_protocol_has(path->offer.protocol, program->traits))
		return;
	rails->paths = grow(rails->paths, rails->count, sizeof(*path));
	rails->paths[rails->count++] = *path;
}

/* The port that the routing table prefers comes first. */
static struct rails find_rails(const struct query *query, const struct program *program)
{
	struct path preferred = find_path(query), path;
	struct rails rails = {};

	add_rail(&rails, &preferred, program);
	for (struct port **port = query->place.ports; *port; port++) {
		if ((rails.count && program->one_rail) || !port_exists(*port) ||
		    (!preferred.cause && *port == preferred.port))
			continue;
		path = port_path(*port, query);
		add_rail(&rails, &path, program);
	}
	if (!rails.count && preferred.cause)
		fail_without_path(&preferred, refusal_text(&preferred));
	if (!rails.count)
		fail(NO, "%s does not run on %s", program->name,
		     rdma_protocol_name(preferred.offer.protocol));

	if (count_rails(&rails, is_set_up, NULL))
		keep_rails(&rails, is_set_up, *rails.paths, "it has only a link-local address");
	keep_rails(&rails, same_fabric, commonest(&rails, same_fabric),
		   "it has another protocol, partition or address family");
	return rails;
}

static void print_variable(const struct variable *variable)
{
	if (!variable->value) {
		printf("unset %s\n", variable->name);
		return;
	}
	printf("export %s='", variable->name);
	for (const char *at = variable->value; *at; at++)
		printf(*at == '\'' ? "'\\''" : "%c", *at);
	puts("'");
}

/* An eval of nothing would succeed, and the job would run with no settings. */
void fail_the_eval(int status, void *unused)
{
	if (status != YES && !output_json && !isatty(STDOUT_FILENO))
		puts("false");
}

enum answer run_env(char **args)
{
	const struct program *program = programs;
	enum answer status = YES;
	struct query query;
	struct rails rails;

	while (!same_name(args[0], program->name))
		if (++program == programs + ARRAY_SIZE(programs))
			bad_usage();

	query = (struct query){ find_place(NULL), wanted_family };
	if (args[1] && !args[2] && strchr(args[1], '/')) {
		query.subnet = parse_subnet(args[1]);
		query.family = query.subnet.family;
	} else if (args[1]) {
		parse_route(args + 1, &query);
	}
	query.by_verbs = true;

	rails = find_rails(&query, program);
	program->choose(&rails);
	for (const struct path *path = rails.paths; path < rails.paths + rails.count; path++) {
		struct obstacle doubt = find_doubt(path, &query);

		/* A job gives each of its hosts the same address, which one of them has. */
		if (doubt.code && strcmp(doubt.code, "same-host")) {
			note("%s", doubt.text);
			status = CANNOT_ASK;
		}
	}

	row_begin();
	for (const struct variable *each = variables; each < variables + variable_count; each++) {
		field_text(each->name, NULL, each->value);
		if (!output_json)
			print_variable(each);
	}
	if (output_json)
		print_row();
	return status;
}
