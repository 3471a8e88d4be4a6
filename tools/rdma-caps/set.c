// SPDX-License-Identifier: GPL-2.0
/*
 * The commands "set", "restore" and "sync". A default lives in up to three places: the
 * module, a stock RDMA CM, and a stored file. They change together or not at all.
 */

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "netlink.h"
#include "path.h"

/* What a stock RDMA CM starts with, on a port that has both versions. */
#define CM_PREFERENCE	RDMA_PROTO_ROCE_V2

/* @in_module and @in_cm are the defaults that were replaced there, if any were. */
struct change {
	struct port *port;
	enum rdma_protocol protocol;
	enum rdma_protocol in_module, in_cm;
};

static bool write_mode(const char *file, enum rdma_protocol protocol)
{
	const char *mode = protocol == RDMA_PROTO_ROCE_V1 ? "IB/RoCE v1\n" : "RoCE v2\n";
	int fd = open(file, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, mode, strlen(mode)) > 0;

	if (fd >= 0)
		close(fd);
	return written;
}

/* A device's directory pins the module, so one that we make is removed at once. */
static int exchange_mode(const struct port *port, enum rdma_protocol protocol,
			 enum rdma_protocol *before)
{
	char *directory = format(STOCK_CM_DIRECTORY "/%s", port->device->name);
	char *file = stock_cm_file(port), mode[16];
	bool made = !mkdir(directory, 0755);
	int err = made || errno == EEXIST ? read_text(mode, sizeof(mode), "%s", file) : errno;

	if (!err && !write_mode(file, protocol))
		err = errno;
	if (!err)
		*before = parse_protocol(mode);
	if (made)
		rmdir(directory);
	return err;
}

/* Keep other runs out, and let no signal leave a change half made. Both end with the program. */
static void begin_changes(void)
{
	int fd = open(STOCK_CM_DIRECTORY, O_RDONLY | O_CLOEXEC);
	sigset_t all;

	/* Anyone can take this lock, so do not wait long for it. */
	for (int attempt = 0; fd >= 0 && attempt < 500 && flock(fd, LOCK_EX | LOCK_NB); attempt++)
		usleep(10000);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
}

static bool has_stock_choice(struct port *port)
{
	return cm_kind() == CM_STOCK && has_roce_choice(port);
}

/* Returns why it failed, or NULL. */
static char *set_in_cm(struct change *change)
{
	int err = exchange_mode(change->port, change->protocol, &change->in_cm);

	if (!err)
		return NULL;
	if (err == EINVAL)
		return format("%s: the stock RDMA CM does not take %s there",
			      port_name(change->port), rdma_protocol_name(change->protocol));
	return format("%s: cannot set the stock RDMA CM's default in %s: %s; %s",
		      port_name(change->port), STOCK_CM_DIRECTORY, strerror(err),
		      "run as root, with configfs mounted");
}

static char *set_in_module(struct change *change)
{
	enum rdma_protocol before = port_outline(change->port).default_protocol;

	if (!module_set_default(change->port, change->protocol))
		return format("%s: %s", port_name(change->port), refusal.text);
	change->in_module = before;
	return NULL;
}

static char *apply(struct change *change)
{
	char *error = has_module() ? set_in_module(change) : NULL;

	return !error && has_stock_choice(change->port) ? set_in_cm(change) : error;
}

static void undo(struct change *changes, size_t count)
{
	enum rdma_protocol unused;

	for (struct change *change = changes; change < changes + count; change++)
		if ((change->in_module && !module_set_default(change->port, change->in_module)) ||
		    (change->in_cm && exchange_mode(change->port, change->in_cm, &unused)))
			note("%s: cannot go back to the earlier default", port_name(change->port));
}

static void check_permission(struct port *port)
{
	if (!has_module() || !port) {
		if (geteuid())
			fail(NO, "not allowed without CAP_NET_ADMIN: run as the host's root");
		return;
	}
	if (module_set_default(port, RDMA_PROTO_UNSPEC))
		return;
	if (refusal.err == EPERM)
		fail(NO, "%s: not allowed without CAP_NET_ADMIN: run as the host's root",
		     port_name(port));
	fail(refusal.err == EACCES ? NO : CANNOT_ASK, "%s: %s", port_name(port), refusal.text);
}

/* With nothing stored for it, a port has what is stored for all, or the module's parameter. */
static enum rdma_protocol automatic_default(struct port *port, bool for_all)
{
	char ignored[PARAMETER_LEN];
	struct rdma_caps caps = port_outline(port).caps;

	return for_all ? caps_first_default(caps, module_parameter(ignored)) :
			 starting_default(NULL, caps);
}

static void report(const struct change *change, enum rdma_protocol was)
{
	enum rdma_protocol in_use = change->in_cm ?: was;

	row_begin();
	field_port(change->port);
	field_text("default_protocol", "DEFAULT", rdma_protocol_name(change->protocol));
	field_text("previous", "WAS", rdma_protocol_name(in_use));
	field_bool("changed", "CHANGED", in_use != change->protocol || was != change->protocol);
}

/* The ports that can have @protocol. For all ports it is no fault that some cannot. */
static struct change *plan(const struct place *place, enum rdma_protocol protocol, size_t *count)
{
	struct change *changes = NULL;

	for (struct port **each = place->ports; *each; each++) {
		struct port *port = *each;
		u32 choices = port_exists(port) ? caps_choices(port_outline(port).caps) : 0;
		struct change change = { port, protocol ?: automatic_default(port, !place->typed) };

		if (place->typed || choices)
			check_permission(port);
		if (!(choices & BIT(change.protocol)) && place->typed)
			fail(NO, "%s: not supported as this port's default; %s has %s",
			     rdma_protocol_name(change.protocol), port_name(port),
			     choices ? protocol_list(choices, ", ") : "none");
		if (!(choices & BIT(change.protocol)))
			continue;
		changes = grow(changes, *count, sizeof(change));
		changes[(*count)++] = change;
	}
	if (!*count)
		check_permission(NULL);
	return changes;
}

/* Returns why it failed, or NULL. A port without a choice has nothing to remember. */
static char *store_defaults(const struct place *place, enum rdma_protocol protocol)
{
	bool stored = place->typed || store_default(NULL, protocol);

	for (struct port **port = place->ports; place->typed && *port && stored; port++) {
		u32 choices = caps_choices(port_outline(*port).caps);

		if (choices & (choices - 1))
			stored = store_default(*port, protocol);
	}
	return stored ? NULL : format("cannot store the default in %s: %m; %s", STORE_DIRECTORY,
				      "with --runtime, it lasts until the device is removed");
}

enum answer run_set(char **args)
{
	bool all = same_name(args[0], "all") && !device_by_name(args[0]);
	enum rdma_protocol protocol = RDMA_PROTO_UNSPEC;
	struct change *changes;
	size_t count = 0, done;
	struct place place;
	char *error = NULL;

	if (abbreviates(args[1], "fallback")) {
		place = find_place(all ? NULL : args[0]);
		if (!all)
			only_port(&place);
		return set_fallback(&place, args[2]);
	}
	if (!abbreviates(args[1], "default") && !same_name(args[1], "default_protocol"))
		bad_usage();
	if (!same_name(args[2], "auto"))
		protocol = parse_protocol(args[2]);
	if (all && protocol && !(BIT(protocol) & RDMA_PROTOS_ROCE) && !has_module())
		fail(NO, "%s: without rdma_caps, only the RoCE version can be chosen", args[2]);
	place = find_place(all ? NULL : args[0]);
	if (!all)
		only_port(&place);

	changes = plan(&place, protocol, &count);
	if (runtime_only && !has_module() && cm_kind() != CM_STOCK)
		fail(CANNOT_ASK, "there is nothing to set until rdma_cm is loaded");

	begin_changes();
	for (done = 0; done < count && !error; done++)
		error = apply(&changes[done]);
	if (!error && !runtime_only)
		error = store_defaults(&place, protocol);
	if (error) {
		undo(changes, done);
		fail(CANNOT_ASK, "%s", error);
	}

	for (struct change *change = changes; change < changes + count; change++)
		report(change, change->in_module ?: change->in_cm ?:
			       port_outline(change->port).default_protocol);
	print_rows();
	return YES;
}

/*
 * A stock CM is left alone where it would have started with the right default, so that
 * these do not undo what an administrator's own script has written in configfs.
 */
static enum answer bring_into_step(const char *device, bool from_store, bool has_changed)
{
	struct place place = find_place(device);
	enum answer status = YES;

	begin_changes();
	for (struct port **each = place.ports; *each; each++) {
		struct port *port = *each;
		struct change change = { port };
		char *error = NULL;

		if (!port_exists(port))
			continue;
		change.protocol = port_outline(port).default_protocol;
		if (from_store && has_module() && (stored_default(port) || stored_default(NULL))) {
			change.protocol = starting_default(port, port_outline(port).caps);
			error = change.protocol ? set_in_module(&change) : NULL;
		}
		if (!error && has_stock_choice(port) &&
		    (has_changed || change.protocol != CM_PREFERENCE))
			error = set_in_cm(&change);
		if (error) {
			note("%s", error);
			status = CANNOT_ASK;
		}
	}
	return status;
}

enum answer run_restore(char **args)
{
	return bring_into_step(args[0], true, false);
}

/* A device is named when its default has changed, and none when the CM has just come. */
enum answer run_sync(char **args)
{
	return bring_into_step(args[0], false, args[0]);
}
