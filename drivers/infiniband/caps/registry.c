// SPDX-License-Identifier: GPL-2.0
/* The declarations that ULPs show to administrators. */

#include <kunit/visibility.h>
#include <linux/xarray.h>

#include "caps_priv.h"

/* The mutex keeps a declaration's module from leaving while it is being read. */
static DEFINE_XARRAY_ALLOC(registry);
static DEFINE_MUTEX(registry_lock);

static bool find_needs(const struct rdma_needs *needs, unsigned long *id)
{
	const struct rdma_needs *registered;
	XA_STATE(xas, &registry, 0);

	lockdep_assert_held(&registry_lock);
	xas_lock(&xas);
	xas_for_each(&xas, registered, ULONG_MAX)
		if (registered == needs)
			break;
	xas_unlock(&xas);
	*id = xas.xa_index;
	return registered;
}

/**
 * rdma_needs_register() - let administrators see a declaration's verdicts
 * @needs: unchanged and valid until rdma_needs_unregister()
 *
 * A ULP may register several under one name; it runs where any one is met.
 *
 * Context: Process context. May sleep.
 * Return: 0; -EINVAL if rdma_needs_validate() refuses @needs; -ENAMETOOLONG;
 * -EEXIST if it is already registered; -ENOMEM.
 */
int rdma_needs_register(const struct rdma_needs *needs)
{
	unsigned long found;
	int err;
	u32 id;

	err = rdma_needs_validate(needs);
	if (err)
		return err;
	if (strnlen(needs->name, RDMA_NEEDS_NAME_LEN) == RDMA_NEEDS_NAME_LEN)
		return -ENAMETOOLONG;

	mutex_lock(&registry_lock);
	if (find_needs(needs, &found))
		err = -EEXIST;
	else
		err = xa_alloc(&registry, &id, (void *)needs, xa_limit_31b, GFP_KERNEL);
	mutex_unlock(&registry_lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_needs_register);

/**
 * rdma_needs_unregister() - undo rdma_needs_register()
 * @needs: no longer read once this returns; ignored if it is not registered
 *
 * Context: Process context. May sleep.
 */
void rdma_needs_unregister(const struct rdma_needs *needs)
{
	unsigned long id;

	mutex_lock(&registry_lock);
	if (find_needs(needs, &id))
		xa_erase(&registry, id);
	mutex_unlock(&registry_lock);
}
EXPORT_SYMBOL_GPL(rdma_needs_unregister);

/**
 * rdma_needs_register_client() - register a ULP's declaration and its client
 * @needs: as for rdma_needs_register()
 * @client: as for ib_register_client(); its add() still checks each port
 *
 * Context: Process context. May sleep.
 * Return: 0, or the error of either call, with neither registered.
 */
int rdma_needs_register_client(const struct rdma_needs *needs, struct ib_client *client)
{
	int err = rdma_needs_register(needs);

	if (err)
		return err;

	err = ib_register_client(client);
	if (err)
		rdma_needs_unregister(needs);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_needs_register_client);

/**
 * rdma_needs_unregister_client() - undo rdma_needs_register_client()
 * @needs: the declaration
 * @client: the client
 *
 * Context: Process context. May sleep.
 */
void rdma_needs_unregister_client(const struct rdma_needs *needs, struct ib_client *client)
{
	ib_unregister_client(client);
	rdma_needs_unregister(needs);
}
EXPORT_SYMBOL_GPL(rdma_needs_unregister_client);

/* Visit each from *@cursor on. If @visit returns nonzero, stop with *@cursor on that one. */
int rdma_needs_walk(unsigned long *cursor,
		    int (*visit)(const struct rdma_needs *needs, void *context), void *context)
{
	const struct rdma_needs *needs;
	int ret = 0;

	mutex_lock(&registry_lock);
	xa_for_each_start(&registry, *cursor, needs, *cursor) {
		ret = visit(needs, context);
		if (ret)
			break;
	}
	mutex_unlock(&registry_lock);
	return ret;
}
EXPORT_SYMBOL_IF_KUNIT(rdma_needs_walk);
