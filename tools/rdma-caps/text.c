// SPDX-License-Identifier: GPL-2.0
/* Strings and messages. A device's name may hold any byte, and must stay text. */

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "tool.h"

void *allocated(void *memory)
{
	if (!memory) {
		fputs("rdma-caps: out of memory\n", stderr);
		exit(CANNOT_ASK);
	}
	return memory;
}

/* Make room after the @count members of @array, which doubles whenever it is full. */
void *grow(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : allocated(reallocarray(array, 2 * count + 1, size));
}

/* @list is NULL or from this function, and ends in NULL. */
void *append(void *list, size_t *count, const void *pointer)
{
	const void **pointers = grow(list, *count, 2 * sizeof(*pointers));

	pointers[(*count)++] = pointer;
	pointers[*count] = NULL;
	return pointers;
}

static __printf(1, 0) char *vformat(const char *fmt, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = vformat(fmt, args);
	va_end(args);
	return text;
}

/* What does not fit is cut off. */
void copy_text(char *to, const char *from, size_t size)
{
	*(char *)mempcpy(to, from, strnlen(from, size - 1)) = '\0';
}

/* Append @item to @list, which is NULL or from malloc(). */
char *join(char *list, const char *separator, const char *item)
{
	size_t len;

	if (!list)
		return allocated(strdup(item));
	len = strlen(list);
	list = allocated(realloc(list, len + strlen(separator) + strlen(item) + 1));
	stpcpy(stpcpy(list + len, separator), item);
	return list;
}

bool same_name(const char *typed, const char *name)
{
	return rdma_name_matches(typed, strlen(typed), name);
}

/* As in iproute2, the start of a keyword will do. */
bool abbreviates(const char *typed, const char *word)
{
	return same_name(typed, word) || (*typed && !strncasecmp(typed, word, strlen(typed)));
}

bool is_number(const char *text, unsigned long max)
{
	return *text && !text[strspn(text, "0123456789")] && strtoull(text, NULL, 10) <= max;
}

enum rdma_protocol parse_protocol(const char *typed)
{
	int protocol = rdma_protocol_parse(typed, strlen(typed));

	if (protocol < 0)
		fail(CANNOT_ASK, "%.60s: no such protocol; the protocols are %s", typed,
		     protocol_list(RDMA_PROTOS_ALL, ", "));
	return protocol;
}

char *caps_list(u64 caps, const char *separator)
{
	char buffer[RDMA_VERDICT_LEN];
	struct seq_buf text = caps_text(buffer, sizeof(buffer));

	caps_print_caps(&text, caps, separator);
	return allocated(strdup(buffer));
}

char *protocol_list(u32 protocols, const char *separator)
{
	char buffer[RDMA_VERDICT_LEN];
	struct seq_buf text = caps_text(buffer, sizeof(buffer));

	caps_print_protocols(&text, protocols, separator);
	return allocated(strdup(buffer));
}

/* The length of the UTF-8 character at @text, or 0. A container may have no locale to ask. */
static size_t decode_utf8(const unsigned char *text, wchar_t *c)
{
	static const wchar_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t len = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;

	*c = *text;
	if (*text < 0x80)
		return 1;
	if (*text < 0xc0 || *text >= 0xf8)
		return 0;

	*c &= 0x7f >> len;
	for (size_t i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*c = *c << 6 | (text[i] & 0x3f);
	}
	return *c < least[len] || *c > 0x10ffff || (*c >= 0xd800 && *c <= 0xdfff) ? 0 : len;
}

/* How many columns @c fills; 0 or less if it should not reach a terminal. */
static int terminal_columns(wchar_t c)
{
	static bool have_locale;

	if (c < 0x80)
		return c >= ' ' && c <= '~';
	if (!have_locale)
		have_locale = setlocale(LC_CTYPE, "C.UTF-8");
	return wcwidth(c);
}

static int json_columns(wchar_t c)
{
	return 1;
}

/* A copy of @text in which each byte that is not part of a fit character reads \xNN. */
static char *escape(const char *text, int (*columns_of)(wchar_t c), size_t *width)
{
	const unsigned char *in = (const unsigned char *)text;
	size_t plain = 0;
	char *copy, *out;

	while (in[plain] >= ' ' && in[plain] <= '~')
		plain++;
	copy = allocated(malloc(plain + 4 * strlen(text + plain) + 1));
	out = mempcpy(copy, text, plain);
	*width = plain;

	for (in += plain; *in;) {
		wchar_t c;
		size_t len = decode_utf8(in, &c);
		int columns = len ? columns_of(c) : 0;

		if (columns > 0) {
			out = mempcpy(out, in, len);
			in += len;
		} else {
			columns = sprintf(out, "\\x%02x", *in++);
			out += columns;
		}
		*width += columns;
	}
	*out = '\0';
	return copy;
}

char *escape_for_terminal(const char *text, size_t *width)
{
	return escape(text, terminal_columns, width);
}

/* json-c escapes quotes and control characters, but passes invalid UTF-8 on. */
char *escape_for_json(const char *text)
{
	size_t width;

	return escape(text, json_columns, &width);
}

static __printf(1, 0) void vnote(const char *fmt, va_list args)
{
	char *text = vformat(fmt, args), *escaped;
	size_t width;

	escaped = escape_for_terminal(text, &width);
	fflush(stdout);
	fprintf(stderr, "rdma-caps: %s\n", escaped);
	free(escaped);
	free(text);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
}

void fail(enum answer status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
	exit(status);
}
