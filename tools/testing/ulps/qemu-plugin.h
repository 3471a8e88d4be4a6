/* SPDX-License-Identifier: GPL-2.0 */
/* What count-code.c uses of QEMU's interface for plugins, whose header Debian does not ship. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#define QEMU_PLUGIN_INLINE_ADD_U64	0

struct qemu_plugin_tb;
struct qemu_plugin_insn;

uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*hook)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_plugin_insn *instruction, int op,
						void *counter, uint64_t step);

/* A plugin defines these. */
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
extern int qemu_plugin_version;

#endif /* QEMU_PLUGIN_H */
