// SPDX-License-Identifier: GPL-2.0
/* The defaults that outlive a boot: one file for all ports, and one for each that differs. */

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>

#include "host.h"

#define ALL_PORTS	"all"

/* A device's name has no slash in sysfs, and the colon sets its file apart from any other. */
static char *path_of(const struct port *port)
{
	if (!port)
		return format(STORE_DIRECTORY "/" ALL_PORTS);
	return format(STORE_DIRECTORY "/%s:%u", port->device->name, port->number);
}

enum rdma_protocol stored_default(const struct port *port)
{
	static enum answer any_stored = CANNOT_ASK;
	char text[80], *path;
	int protocol, err;

	if (any_stored == CANNOT_ASK)
		any_stored = has_file(STORE_DIRECTORY) ? YES : NO;
	if (any_stored == NO)
		return RDMA_PROTO_UNSPEC;

	path = path_of(port);
	err = read_text(text, sizeof(text), "%s", path);
	protocol = err ? RDMA_PROTO_UNSPEC : rdma_protocol_parse(text, strlen(text));
	if (err && err != ENOENT)
		fail(CANNOT_ASK, "cannot read %s: %s", path, strerror(err));
	if (protocol < 0)
		fail(CANNOT_ASK, "%s names no protocol: correct it, or remove it", path);
	free(path);
	return protocol;
}

/* The default that a port with @caps gets when its device comes. NULL leaves its own file out. */
enum rdma_protocol starting_default(const struct port *port, struct rdma_caps caps)
{
	u32 choices = caps_choices(caps);
	char ignored[PARAMETER_LEN];
	enum rdma_protocol wish;

	if (!(choices & (choices - 1)))
		return caps_first_default(caps, RDMA_PROTO_UNSPEC);

	wish = port ? stored_default(port) : RDMA_PROTO_UNSPEC;
	if (!(choices & BIT(wish)))
		wish = stored_default(NULL);
	if (!(choices & BIT(wish)))
		wish = module_parameter(ignored);
	return caps_first_default(caps, wish);
}

static bool make_directory(const char *path)
{
	return !mkdir(path, 0755) || errno == EEXIST;
}

/* By a rename, so that a crash leaves the old file or the new one. */
static bool write_whole(const char *path, const char *text)
{
	char temporary[] = STORE_DIRECTORY "/.newXXXXXX";
	int fd;

	umask(022);
	if (!make_directory(STORE_PARENT) || !make_directory(STORE_DIRECTORY))
		return false;
	fd = mkstemp(temporary);
	if (fd < 0)
		return false;
	if (dprintf(fd, "%s\n", text) > 0 && !fchmod(fd, 0644) && !fsync(fd) && !close(fd) &&
	    !rename(temporary, path))
		return true;
	unlink(temporary);
	return false;
}

static bool forget_each_port(void)
{
	DIR *directory = opendir(STORE_DIRECTORY);
	struct dirent *entry;

	if (!directory)
		return errno == ENOENT;
	while ((entry = readdir(directory)))
		if (strchr(entry->d_name, ':') && unlinkat(dirfd(directory), entry->d_name, 0))
			return false;
	return !closedir(directory);
}

/* What is stored for all ports replaces what was stored for each. On failure, see errno. */
bool store_default(const struct port *port, enum rdma_protocol protocol)
{
	char *path = path_of(port);

	if (protocol ? !write_whole(path, rdma_protocol_name(protocol)) :
		       has_file(path) && unlink(path))
		return false;
	return port || forget_each_port();
}
