// SPDX-License-Identifier: GPL-2.0
/* Which RDMA CM runs, and the default RoCE version that a stock one keeps in configfs. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "tool.h"
#include "core/cma_needs.h"

#define OPEN_ATTEMPTS	10

static const struct {
	const char *protocol;
	const char *mode;
} roce_modes[] = {
	{ "roce-v1", "IB/RoCE v1\n" },
	{ "roce-v2", "RoCE v2\n" },
};

/* A device's directory pins the module, so one that we made does not outlive us. */
static char *our_directory;

/* False too where that cannot be told, as in a container without /sys. */
bool module_is_absent(const char *module)
{
	char *path = format("/sys/module/%s", module);
	bool absent = access(path, F_OK) && !access("/sys/module", F_OK);

	free(path);
	return absent;
}

static void note_converted_cm(const struct reply *reply, void *converted)
{
	static const struct rdma_needs cma_needs = CMA_NEEDS;

	if (!strcmp(reply_text(reply, RDMA_CAPS_A_ULP), cma_needs.name))
		*(bool *)converted = true;
}

/* This asks the kernel, so call it before any other request is begun. */
enum cm_kind find_cm_kind(void)
{
	bool converted = false;

	request_dump(RDMA_CAPS_CMD_ULP_GET);
	if (!ask(note_converted_cm, &converted))
		fail_on_port(NULL);
	if (converted)
		return CM_CONVERTED;
	/* Built in, it has no directory in /sys/module. */
	if (!access("/sys/module/rdma_cm", F_OK) || !access(STOCK_CM_DIRECTORY, F_OK))
		return CM_STOCK;
	return CM_NOT_LOADED;
}

/* Whether the CM's own default on a port with @protocols can differ from the port's. */
bool stock_cm_has_choice(const struct names *protocols)
{
	return names_have(protocols, roce_modes[0].protocol) &&
	       names_have(protocols, roce_modes[1].protocol);
}

/* Call this before printing, as SIGPIPE skips atexit(). */
void stock_cm_release(void)
{
	if (our_directory)
		rmdir(our_directory);
	free(our_directory);
	our_directory = NULL;
}

static bool make_directory(const char *device)
{
	static bool will_remove;

	if (!will_remove)
		will_remove = !atexit(stock_cm_release);
	stock_cm_release();

	our_directory = format(STOCK_CM_DIRECTORY "/%s", device);
	if (!mkdir(our_directory, 0755))
		return true;
	free(our_directory);
	our_directory = NULL;
	return errno == EEXIST;
}

/* Returns a file descriptor, or -1 with errno set. */
int stock_cm_open(const char *device, __u32 port, int flags)
{
	char *path = format(STOCK_CM_DIRECTORY "/%s/ports/%u/default_roce_mode", device, port);
	int attempts = OPEN_ATTEMPTS, fd;

	/* Another rdma-caps may remove its directory just as we find it there. */
	do
		fd = open(path, flags);
	while (fd < 0 && errno == ENOENT && attempts-- && make_directory(device));
	free(path);
	return fd;
}

/* NULL if it cannot be read, which takes root and a mounted configfs. */
const char *stock_cm_default(const char *device, __u32 port)
{
	int fd = stock_cm_open(device, port, O_RDONLY);
	const char *protocol = NULL;
	char mode[16] = "";

	if (fd < 0)
		return NULL;
	if (read(fd, mode, sizeof(mode) - 1) > 0)
		for (size_t i = 0; i < ARRAY_SIZE(roce_modes); i++)
			if (!strcmp(mode, roce_modes[i].mode))
				protocol = roce_modes[i].protocol;
	close(fd);
	return protocol;
}

bool stock_cm_write(int fd, const char *protocol)
{
	for (size_t i = 0; i < ARRAY_SIZE(roce_modes); i++)
		if (!strcmp(protocol, roce_modes[i].protocol))
			return write(fd, roce_modes[i].mode, strlen(roce_modes[i].mode)) > 0;
	errno = EINVAL;
	return false;
}
