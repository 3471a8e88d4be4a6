// SPDX-License-Identifier: GPL-2.0
/* Files of one short line, as sysfs, configfs and /proc have them. */

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "tool.h"

bool has_file(const char *path)
{
	return !access(path, F_OK);
}

/* A file in @directory, without its newline. Returns 0 or an errno. */
int read_text_at(int directory, const char *path, char *text, size_t size)
{
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC), err;
	ssize_t len;

	if (fd < 0)
		return errno;
	len = read(fd, text, size - 1);
	err = errno;
	close(fd);
	if (len < 0)
		return err;

	text[len - (len && text[len - 1] == '\n')] = '\0';
	return 0;
}

/* Likewise, the file that @fmt names. */
int read_text(char *text, size_t size, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	return read_text_at(AT_FDCWD, path, text, size);
}
