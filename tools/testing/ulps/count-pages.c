// SPDX-License-Identifier: GPL-2.0
/*
 * A plugin for QEMU that counts the instructions run in each page of the kernel's
 * modules. The counts are an array of 64-bit numbers in the file named by "counts=", from
 * the first page of x86-64's module area, where the guest can read them as they grow.
 */

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu-plugin.h"

#define MODULES_START	0xffffffffa0000000UL
#define PAGE_SHIFT	12
#define PAGES		(-MODULES_START >> PAGE_SHIFT)

int qemu_plugin_version = 1;
static uint64_t *counts;

/* Each counts itself, as a block lists one more than it runs if that lies across pages. */
static void block_is_translated(uint64_t id, struct qemu_plugin_tb *block)
{
	uint64_t page = (qemu_plugin_tb_vaddr(block) - MODULES_START) >> PAGE_SHIFT;

	for (size_t i = 0; page < PAGES && i < qemu_plugin_tb_n_insns(block); i++)
		qemu_plugin_register_vcpu_insn_exec_inline(qemu_plugin_tb_get_insn(block, i),
							   QEMU_PLUGIN_INLINE_ADD_U64,
							   &counts[page], 1);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	const size_t size = PAGES * sizeof(*counts);
	int fd;

	if (argc != 1 || strncmp(argv[0], "counts=", 7))
		errx(2, "usage: -plugin count-pages.so,counts=FILE");
	fd = open(argv[0] + 7, O_RDWR | O_CREAT | O_TRUNC, 0644);
	if (fd < 0 || ftruncate(fd, size))
		err(1, "%s", argv[0]);
	counts = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (counts == MAP_FAILED)
		err(1, "%s", argv[0]);
	qemu_plugin_register_vcpu_tb_trans_cb(id, block_is_translated);
	return 0;
}
