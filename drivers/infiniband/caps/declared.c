// SPDX-License-Identifier: GPL-2.0
/* The declarations that ULPs show to administrators. */

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "caps.h"

struct declaration {
	const struct rdma_needs *needs;
	struct hlist_node by_name;
	u32 id;
};

/* The mutex keeps a declaration's module from leaving while it is being read. */
static DEFINE_XARRAY_ALLOC(declared_by_id);
static DEFINE_HASHTABLE(declared_by_name, 10);
static DEFINE_MUTEX(declared_lock);

static u32 name_hash(const char *name)
{
	return full_name_hash(NULL, name, strnlen(name, RDMA_NEEDS_NAME_LEN));
}

static struct declaration *find_declaration(const struct rdma_needs *needs)
{
	struct declaration *declaration;

	lockdep_assert_held(&declared_lock);
	hash_for_each_possible(declared_by_name, declaration, by_name, name_hash(needs->name))
		if (declaration->needs == needs)
			return declaration;
	return NULL;
}

static int add_declaration(const struct rdma_needs *needs)
{
	struct declaration *declaration;
	int err;

	if (find_declaration(needs))
		return -EEXIST;

	declaration = kmalloc(sizeof(*declaration), GFP_KERNEL);
	if (!declaration)
		return -ENOMEM;

	declaration->needs = needs;
	err = xa_alloc(&declared_by_id, &declaration->id, (void *)needs, xa_limit_31b, GFP_KERNEL);
	if (err) {
		kfree(declaration);
		return err;
	}
	hash_add(declared_by_name, &declaration->by_name, name_hash(needs->name));
	return 0;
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
	int err = rdma_needs_validate(needs);

	if (err)
		return err;
	if (strnlen(needs->name, RDMA_NEEDS_NAME_LEN) == RDMA_NEEDS_NAME_LEN)
		return -ENAMETOOLONG;

	mutex_lock(&declared_lock);
	err = add_declaration(needs);
	mutex_unlock(&declared_lock);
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
	struct declaration *declaration;

	if (rdma_needs_validate(needs))
		return;

	mutex_lock(&declared_lock);
	declaration = find_declaration(needs);
	if (declaration) {
		xa_erase(&declared_by_id, declaration->id);
		hash_del(&declaration->by_name);
		kfree(declaration);
	}
	mutex_unlock(&declared_lock);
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
int caps_walk_needs(unsigned long *cursor, caps_needs_fn visit, void *context)
{
	const struct rdma_needs *needs;
	int ret = 0;

	mutex_lock(&declared_lock);
	xa_for_each_start(&declared_by_id, *cursor, needs, *cursor) {
		ret = visit(needs, context);
		if (ret)
			break;
	}
	mutex_unlock(&declared_lock);
	return ret;
}
EXPORT_SYMBOL_IF_KUNIT(caps_walk_needs);

/* Visit those registered as @name, the newest first, and return how many there are. */
int caps_walk_named_needs(const char *name, caps_needs_fn visit, void *context)
{
	struct declaration *declaration;
	int count = 0;

	mutex_lock(&declared_lock);
	hash_for_each_possible(declared_by_name, declaration, by_name, name_hash(name)) {
		if (strcmp(declaration->needs->name, name))
			continue;
		count++;
		if (visit)
			visit(declaration->needs, context);
	}
	mutex_unlock(&declared_lock);
	return count;
}
EXPORT_SYMBOL_IF_KUNIT(caps_walk_named_needs);
