// SPDX-License-Identifier: GPL-2.0
/* Rows of fields, kept until the answer is whole and then printed as a table or as JSON. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <json-c/json_object.h>

#include "tool.h"

#define MAX_COLUMNS	24
#define COLUMN_GAP	2
#define HEADING_WIDTH	18
#define PAGE_WIDTH	100

bool output_json, output_pretty, output_details;

struct row {
	struct row *next;
	size_t columns;
	char *cell[MAX_COLUMNS];
	size_t width[MAX_COLUMNS];
};

static size_t row_count;
static struct row headings, *last_row = &headings;
static size_t widest[MAX_COLUMNS];
static struct json_object *json_rows, *json_row;

void add_name(struct names *names, const char *name)
{
	names->name[names->count++] = name;
}

void add_caps(struct names *names, u64 caps)
{
	for (caps &= RDMA_CAPS_ALL; caps; caps &= caps - 1)
		add_name(names, rdma_cap_name(caps & -caps));
}

void add_protocols(struct names *names, u32 protocols)
{
	for (; protocols; protocols &= protocols - 1)
		add_name(names, rdma_protocol_name(__ffs(protocols)));
}

static void must_add(int err)
{
	if (err)
		allocated(NULL);
}

void row_begin(void)
{
	row_count++;
	if (output_json) {
		json_rows = json_rows ?: allocated(json_object_new_array());
		json_row = allocated(json_object_new_object());
		must_add(json_object_array_add(json_rows, json_row));
	} else {
		last_row->next = allocated(calloc(1, sizeof(*last_row)));
		last_row = last_row->next;
	}
}

static void add_cell(struct row *row, const char *text)
{
	size_t column = row->columns++;

	row->cell[column] = escape_for_terminal(text, &row->width[column]);
	if (widest[column] < row->width[column])
		widest[column] = row->width[column];
}

static void table_field(const char *heading, const char *text)
{
	if (!heading)
		return;
	if (row_count == 1)
		add_cell(&headings, heading);
	add_cell(last_row, text && *text ? text : "-");
}

static void json_field(const char *key, struct json_object *value)
{
	must_add(json_object_object_add_ex(json_row, key, value,
					   JSON_C_OBJECT_ADD_KEY_IS_NEW |
					   JSON_C_OBJECT_KEY_IS_CONSTANT));
}

/* NULL is null in JSON, and a dash in a table. */
void field_text(const char *key, const char *heading, const char *text)
{
	if (!output_json) {
		table_field(heading, text);
	} else if (key) {
		char *escaped = text ? escape_for_json(text) : NULL;

		json_field(key, text ? allocated(json_object_new_string(escaped)) : NULL);
		free(escaped);
	}
}

void field_number(const char *key, const char *heading, __u32 number)
{
	char text[sizeof("4294967295")];

	if (output_json && key) {
		json_field(key, allocated(json_object_new_int64(number)));
	} else if (!output_json && heading) {
		sprintf(text, "%u", number);
		table_field(heading, text);
	}
}

/* 0 stands for unknown. */
void field_size(const char *key, const char *heading, __u32 size)
{
	if (size)
		field_number(key, heading, size);
	else
		field_text(key, heading, NULL);
}

void field_bool(const char *key, const char *heading, bool value)
{
	if (output_json)
		json_field(key, allocated(json_object_new_boolean(value)));
	else
		table_field(heading, value ? "yes" : "no");
}

/* What cannot be told is null in JSON. */
void field_answer(const char *key, const char *heading, enum answer answer)
{
	if (answer != CANNOT_ASK)
		field_bool(key, heading, answer == YES);
	else
		field_text(key, heading, output_json ? NULL : "unknown");
}

/* The names are the kernel's or our own, never a user's. */
void field_names(const char *key, const char *heading, const struct names *names)
{
	if (output_json && key) {
		struct json_object *list = allocated(json_object_new_array_ext(names->count ?: 1));

		for (size_t i = 0; i < names->count; i++) {
			struct json_object *name = json_object_new_string(names->name[i]);

			must_add(json_object_array_add(list, allocated(name)));
		}
		json_field(key, list);
	} else if (!output_json && heading) {
		char *list = NULL;

		for (size_t i = 0; i < names->count; i++)
			list = join(list, output_details ? " " : ",", names->name[i]);
		table_field(heading, list);
		free(list);
	}
}

void field_caps(const char *key, const char *heading, u64 caps)
{
	struct names names = {};

	add_caps(&names, caps);
	field_names(key, heading, &names);
}

static void print_json(struct json_object *value)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (output_pretty)
		flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	puts(allocated((void *)json_object_to_json_string_ext(value, flags)));
}

static void print_table(void)
{
	for (const struct row *row = &headings; row; row = row->next) {
		for (size_t column = 0; column < row->columns; column++) {
			fputs_unlocked(row->cell[column], stdout);
			if (column + 1 == row->columns)
				break;
			for (size_t at = row->width[column]; at < widest[column] + COLUMN_GAP; at++)
				putchar_unlocked(' ');
		}
		putchar_unlocked('\n');
	}
}

static void print_wrapped(const char *text)
{
	const size_t room = PAGE_WIDTH - HEADING_WIDTH;
	const char *gap;

	while (strlen(text) > room && (gap = memrchr(text, ' ', room))) {
		printf("%.*s\n%*s", (int)(gap - text), text, HEADING_WIDTH, "");
		text = gap + 1;
	}
	puts(text);
}

/* Each row as a paragraph, under its first field. */
static void print_details(void)
{
	for (const struct row *row = headings.next; row; row = row->next) {
		printf("%s%s\n", row == headings.next ? "" : "\n", row->cell[0]);
		for (size_t column = 1; column < row->columns; column++) {
			printf("  %-*s", HEADING_WIDTH - 2, headings.cell[column]);
			print_wrapped(row->cell[column]);
		}
	}
}

/* An answer that is a list. */
void print_rows(void)
{
	if (output_json)
		print_json(json_rows ?: allocated(json_object_new_array()));
	else if (row_count && output_details)
		print_details();
	else if (row_count)
		print_table();
}

/* An answer that is one row. */
void print_row(void)
{
	if (output_json)
		print_json(json_row);
	else if (output_details)
		print_details();
	else
		print_table();
}
