// SPDX-License-Identifier: GPL-2.0
/*
 * A plugin for QEMU that counts the instructions run in each 16 bytes of the kernel's
 * modules. The counts are an array of 64-bit numbers in the file named by "counts=", from
 * the start of x86-64's module area, where the guest can read them as they grow.
 */

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu-plugin.h"

#define MODULES_START	0xffffffffa0000000UL
/* Functions are aligned to this. */
#define SLOT_BYTES	16
#define SLOTS		(-MODULES_START / SLOT_BYTES)

int qemu_plugin_version = 1;
static uint64_t *counts;

static void block_is_translated(uint64_t id, struct qemu_plugin_tb *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);
		uint64_t slot = (qemu_plugin_insn_vaddr(insn) - MODULES_START) / SLOT_BYTES;

		if (slot < SLOTS)
			qemu_plugin_register_vcpu_insn_exec_inline(insn, QEMU_PLUGIN_INLINE_ADD_U64,
								   &counts[slot], 1);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	const size_t size = SLOTS * sizeof(*counts);
	int fd;

	if (argc != 1 || strncmp(argv[0], "counts=", 7))
		errx(2, "usage: -plugin count-code.so,counts=FILE");
	fd = open(argv[0] + 7, O_RDWR | O_CREAT | O_TRUNC, 0644);
	if (fd < 0 || ftruncate(fd, size))
		err(1, "%s", argv[0]);
	counts = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (counts == MAP_FAILED)
		err(1, "%s", argv[0]);
	qemu_plugin_register_vcpu_tb_trans_cb(id, block_is_translated);
	return 0;
}
