// SPDX-License-Identifier: GPL-2.0
/*
 * gid-scan all|first: what programs do without rdma-caps. Print each port's IPv4 RoCE v2
 * rows from sysfs: all of them, or only the first. Nothing checks that a row works.
 */

#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TEXT_LEN	64
#define IPV4_PREFIX	"0000:0000:0000:0000:0000:ffff:"

static bool read_slot(int port, const char *directory, int index, char *text)
{
	ssize_t len;
	int fd;

	snprintf(text, TEXT_LEN, "%s/%d", directory, index);
	fd = openat(port, text, O_RDONLY);
	if (fd < 0)
		return false;
	len = read(fd, text, TEXT_LEN - 1);
	close(fd);
	text[len > 0 ? len - 1 : 0] = '\0';
	return true;
}

static void scan_port(const char *path, bool all)
{
	char gid[TEXT_LEN], type[TEXT_LEN], netdev[TEXT_LEN];
	int port = open(path, O_PATH);

	for (int index = 0; read_slot(port, "gids", index, gid); index++) {
		if (strncmp(gid, IPV4_PREFIX, strlen(IPV4_PREFIX)) ||
		    !read_slot(port, "gid_attrs/types", index, type) || strcmp(type, "RoCE v2") ||
		    !read_slot(port, "gid_attrs/ndevs", index, netdev))
			continue;
		printf("%s %d %s %s\n", path, index, gid, netdev);
		if (!all)
			break;
	}
	close(port);
}

int main(int argc, char **argv)
{
	glob_t ports;

	if (argc != 2 || glob("/sys/class/infiniband/*/ports/*", GLOB_NOSORT, NULL, &ports))
		return 1;
	for (size_t i = 0; i < ports.gl_pathc; i++)
		scan_port(ports.gl_pathv[i], !strcmp(argv[1], "all"));
	return 0;
}
