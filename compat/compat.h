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
#ifndef COMPAT_HAS_DRIVER_ERDMA
#define RDMA_DRIVER_ERDMA	19
#endif

/* The flags that only kernel users see were once among the device's others. */
#ifndef COMPAT_HAS_KERNEL_CAP_FLAGS
#define kernel_cap_flags		device_cap_flags
#define IBK_INTEGRITY_HANDOVER		IB_DEVICE_INTEGRITY_HANDOVER
#define IBK_ON_DEMAND_PAGING		IB_DEVICE_ON_DEMAND_PAGING
#define IBK_SG_GAPS_REG			IB_DEVICE_SG_GAPS_REG
#define IBK_UD_TSO			IB_DEVICE_UD_TSO
#endif

/* ynl-gen writes split operations. Where no command has two, they are the old kind. */
#ifndef COMPAT_HAS_GENL_SPLIT_OPS
#define genl_split_ops	genl_ops
#define split_ops	ops
#define n_split_ops	n_ops
/* Or MLNX_OFED's wrapper of genetlink.h would define the structure again. */
#define HAVE_STRUCT_GENL_SPLIT_OPS	1
#endif

#ifdef COMPAT_HAS_GENL_INFO_DUMP
#define compat_genl_dump_attrs(cb)	(genl_info_dump(cb)->attrs)
#else
#define compat_genl_dump_attrs(cb)	(genl_dumpit_info(cb)->attrs)
#endif

/* The last arguments of a provider's create_cq() and reg_user_mr(). */
#ifdef COMPAT_HAS_CREATE_CQ_BUNDLE
#define compat_create_cq_attrs	uverbs_attr_bundle
#define compat_create_cq_udata(attrs) \
	({ struct uverbs_attr_bundle *__attrs = (attrs); __attrs ? &__attrs->driver_udata : NULL; })
#else
#define compat_create_cq_attrs	ib_udata
#define compat_create_cq_udata(udata)	(udata)
#endif

#ifdef COMPAT_HAS_DMAH
#define COMPAT_REG_USER_MR_TAIL	struct ib_dmah *dmah, struct ib_udata *udata
#else
#define COMPAT_REG_USER_MR_TAIL	struct ib_udata *udata
#endif

/* The operation that resizes a CQ, and the type of its size. */
#ifdef COMPAT_HAS_RESIZE_USER_CQ
#define compat_resize_cq	resize_user_cq
#define compat_cq_size		unsigned int
#else
#define compat_resize_cq	resize_cq
#define compat_cq_size		int
#endif

#ifndef COMPAT_HAS_UMEM_GET_VA
#define ib_umem_get_va	ib_umem_get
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

#ifndef COMPAT_HAS_CREATE_QP_KERNEL
#define ib_create_qp_kernel	ib_create_named_qp
#endif

/* Older kernels have no ARCH_DMA_MINALIGN on x86, but all of kmalloc() is aligned for DMA. */
#ifdef COMPAT_HAS_DMA_MINALIGN
#define COMPAT_DMA_MINALIGN	ARCH_DMA_MINALIGN
#else
#define COMPAT_DMA_MINALIGN	ARCH_KMALLOC_MINALIGN
#endif

#ifndef COMPAT_HAS_SIZE_ADD
static inline size_t size_add(size_t first, size_t second)
{
	return first + second < first ? ~(size_t)0 : first + second;
}
#endif

/* Older kernels keep this function to ib_core, and declare it in a header of the RDMA CM's. */
#ifdef COMPAT_HAS_GET_NETDEV
#define compat_get_netdev	ib_device_get_netdev
#else
#define compat_get_netdev(_device, _port) ({						\
	struct ib_device *__device = (_device);						\
	struct net_device *__ndev;							\
	u32 __port = (_port);								\
											\
	if (__device->ops.get_netdev) {							\
		__ndev = __device->ops.get_netdev(__device, __port);			\
	} else {									\
		spin_lock_irq(&__device->port_data[__port].netdev_lock);		\
		__ndev = rcu_dereference_raw(__device->port_data[__port].netdev);	\
		dev_hold(__ndev);							\
		spin_unlock_irq(&__device->port_data[__port].netdev_lock);		\
	}										\
	if (__ndev && __ndev->reg_state != NETREG_REGISTERED) {				\
		dev_put(__ndev);							\
		__ndev = NULL;								\
	}										\
	__ndev;										\
})
#endif

#ifndef COMPAT_HAS_DEV_NET
#define rdma_dev_net(device)	read_pnet(&(device)->coredev.rdma_net)
#endif

/* Older kernels' NL_SET_ERR_MSG macros take only literals. @text must be static. */
#define compat_set_extack_text(extack, text)	((extack)->_msg = (text))

/* __assign_str() takes one argument in some kernels and two in others. */
#define compat_assign_str(field, source)	sprintf(__get_str(field), "%s", source)

/* Counters were once described by an array of their names. */
#ifdef COMPAT_HAS_STAT_DESC
#define compat_stat_descs(descs)	(descs)
#else
struct rdma_stat_desc {
	const char *name;
};

#define compat_stat_descs(descs)	(&(descs)->name)
#endif

/*
 * A provider once allocated and freed its own QPs. For a struct PREFIX_qp that
 * starts with its ib_qp, these wrap PREFIX_create_qp() and PREFIX_destroy_qp().
 */
#ifdef COMPAT_HAS_CORE_ALLOCATED_QP
#define COMPAT_DEFINE_QP_OPS(prefix)	static_assert(!offsetof(struct prefix##_qp, ibqp))
#define COMPAT_QP_OPS(prefix)								\
	.create_qp = prefix##_create_qp,						\
	.destroy_qp = prefix##_destroy_qp,						\
	INIT_RDMA_OBJ_SIZE(ib_qp, prefix##_qp, ibqp)
#else
#define COMPAT_DEFINE_QP_OPS(prefix)							\
static struct ib_qp *prefix##_alloc_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,	\
				       struct ib_udata *udata)				\
{											\
	struct prefix##_qp *whole = kzalloc(sizeof(*whole), GFP_KERNEL);		\
	struct ib_qp *qp = (struct ib_qp *)whole;					\
	int err;									\
											\
	if (!qp)									\
		return ERR_PTR(-ENOMEM);						\
	qp->device = pd->device;							\
	qp->pd = pd;									\
	qp->qp_type = init->qp_type;							\
	qp->srq = init->srq;								\
	qp->send_cq = init->send_cq;							\
	qp->recv_cq = init->recv_cq;							\
	err = prefix##_create_qp(qp, init, udata);					\
	if (!err)									\
		return qp;								\
	kfree(qp);									\
	return ERR_PTR(err);								\
}											\
											\
static int prefix##_free_qp(struct ib_qp *qp, struct ib_udata *udata)			\
{											\
	int err = prefix##_destroy_qp(qp, udata);					\
											\
	if (!err)									\
		kfree(qp);								\
	return err;									\
}											\
static_assert(!offsetof(struct prefix##_qp, ibqp))

#define COMPAT_QP_OPS(prefix)								\
	.create_qp = prefix##_alloc_qp,							\
	.destroy_qp = prefix##_free_qp
#endif

/* MODULE_IMPORT_NS() takes a string in some kernels and a bare word in others. */
#define IMPORT_KUNIT_EXPORTS()	MODULE_INFO(import_ns, "EXPORTED_FOR_KUNIT_TESTING")

#endif /* RDMA_CAPS_COMPAT_H */
