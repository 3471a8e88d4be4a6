/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the supported kernels. Kbuild includes this ahead
 * of each source file, so it pulls in nothing that defines pr_fmt().
 * Stable kernels take backports, so COMPAT_HAS_* come from probes.mk, not from
 * version numbers.
 */
#ifndef RDMA_CAPS_COMPAT_H
#define RDMA_CAPS_COMPAT_H

#include <linux/types.h>

/* ib_core exports these, but declares them in a header that is not installed. */
struct attribute_group;
struct ib_device;

int ib_port_register_client_groups(struct ib_device *ibdev, u32 port_num,
				   const struct attribute_group **groups);
void ib_port_unregister_client_groups(struct ib_device *ibdev, u32 port_num,
				      const struct attribute_group **groups);

/* Older kernels lack these members of enum rdma_driver_id; uAPI fixes the numbers. */
#define COMPAT_DRIVER_MANA	20
#define COMPAT_DRIVER_IONIC	21

/* ynl-gen writes split operations. Where no command has two, they are the old kind. */
#ifndef COMPAT_HAS_GENL_SPLIT_OPS
#define genl_split_ops	genl_ops
#define split_ops	ops
#define n_split_ops	n_ops
#endif

#ifdef COMPAT_HAS_GENL_INFO_DUMP
#define compat_genl_dump_attrs(cb)	(genl_info_dump(cb)->attrs)
#else
#define compat_genl_dump_attrs(cb)	(genl_dumpit_info(cb)->attrs)
#endif

/* The last arguments of a provider's create_cq() and reg_user_mr(). */
#ifdef COMPAT_HAS_CREATE_CQ_BUNDLE
#define compat_create_cq_attrs	uverbs_attr_bundle
#else
#define compat_create_cq_attrs	ib_udata
#endif

#ifdef COMPAT_HAS_DMAH
#define COMPAT_REG_USER_MR_TAIL	struct ib_dmah *dmah, struct ib_udata *udata
#else
#define COMPAT_REG_USER_MR_TAIL	struct ib_udata *udata
#endif

/* The parameters of a class interface's add_dev() and remove_dev(). */
#ifdef COMPAT_HAS_CLASS_DEV_INTERFACE
#define COMPAT_CLASS_DEV_PARAMS	struct device *dev, struct class_interface *interface
#else
#define COMPAT_CLASS_DEV_PARAMS	struct device *dev
#endif

/* A symbol namespace is a bare word in older kernels, and a string in newer ones. */
#ifdef COMPAT_HAS_BARE_SYMBOL_NS
#define COMPAT_SYMBOL_NS(name)	name
#else
#define COMPAT_SYMBOL_NS(name)	__stringify(name)
#endif

/* MODULE_IMPORT_NS() takes a string in some kernels and a bare word in others. */
#define IMPORT_KUNIT_EXPORTS()	MODULE_INFO(import_ns, "EXPORTED_FOR_KUNIT_TESTING")

#endif /* RDMA_CAPS_COMPAT_H */
