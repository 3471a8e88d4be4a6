# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016 # make-patches.sh sets $top and $ulp; other "$" are for Perl and make
# What user space and the ULPs are given.

core=drivers/infiniband/core

stage user include/rdma/rdma_caps.h $core/caps.c Documentation/ABI/testing/sysfs-class-infiniband-caps
edit after $core/core_priv.h '^int ib_setup_port_caps' <<<'extern const struct attribute_group ib_port_caps_group;'
edit replace $core/sysfs.c '^ATTRIBUTE_GROUPS\(port_default\)' <<'END'

static const struct attribute_group port_default_group = {
	.attrs = port_default_attrs,
};

static const struct attribute_group *port_default_groups[] = {
	&port_default_group,
	&ib_port_caps_group,
	NULL
};
END
commit <<'END'
RDMA/core: Show each port's record in sysfs

Scripts and udev rules tell ports apart by link_layer, which reads
"Ethernet" for RoCE, iWARP and raw Ethernet alike, or by the name of the
driver.

Add ports/<port>/caps/{protocols,mgmt_proto,capabilities}. Each is a list
of names, so the bits' numbers stay private to the kernel.
END

edit after include/uapi/rdma/rdma_netlink.h 'RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_MAX,' <<'END'

	/*
	 * What a port speaks and can do. Each table has one name for each
	 * member, as in sysfs. Management protocols count as capabilities.
	 */
	RDMA_NLDEV_ATTR_PORT_PROTOCOLS,		/* nested table */
	RDMA_NLDEV_ATTR_PORT_PROTOCOL_NAME,	/* string */
	RDMA_NLDEV_ATTR_PORT_CAPS,		/* nested table */
	RDMA_NLDEV_ATTR_PORT_CAP_NAME,		/* string */
END
edit after $core/nldev.c '\[RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_MAX\]' <<'END'
	[RDMA_NLDEV_ATTR_PORT_PROTOCOLS]	= { .type = NLA_NESTED },
	[RDMA_NLDEV_ATTR_PORT_PROTOCOL_NAME]	= { .type = NLA_NUL_STRING },
	[RDMA_NLDEV_ATTR_PORT_CAPS]		= { .type = NLA_NESTED },
	[RDMA_NLDEV_ATTR_PORT_CAP_NAME]		= { .type = NLA_NUL_STRING },
END
edit above $core/nldev.c fill_port_info <<'END'
static int fill_port_caps(struct sk_buff *msg, struct rdma_caps caps)
{
	struct nlattr *table;
	int i;

	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_PORT_PROTOCOLS);
	if (!table)
		return -EMSGSIZE;
	for (i = 0; i < RDMA_PROTO_COUNT; i++)
		if ((rdma_protocols(caps) & BIT(i)) &&
		    nla_put_string(msg, RDMA_NLDEV_ATTR_PORT_PROTOCOL_NAME,
				   rdma_protocol_name(i)))
			goto err;
	nla_nest_end(msg, table);

	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_PORT_CAPS);
	if (!table)
		return -EMSGSIZE;
	for (i = 0; i < RDMA_CAP_COUNT; i++)
		if ((caps.bits & BIT_ULL(i)) &&
		    nla_put_string(msg, RDMA_NLDEV_ATTR_PORT_CAP_NAME,
				   rdma_cap_name(BIT_ULL(i))))
			goto err;
	nla_nest_end(msg, table);
	return 0;

err:
	nla_nest_cancel(msg, table);
	return -EMSGSIZE;
}
END
edit after-if $core/nldev.c 'nla_put_u8\(msg, RDMA_NLDEV_ATTR_PORT_PHYS_STATE' <<'END'
	if (fill_port_caps(msg, rdma_port_caps(device, port)))
		return -EMSGSIZE;
END
commit <<'END'
RDMA/nldev: Report each port's protocols and capabilities

RDMA_NLDEV_ATTR_DEV_PROTOCOL is one word for the whole device, taken from
its first port. It is wrong for a device whose ports differ, does not tell
the RoCE versions apart, and is absent for raw Ethernet and EFA.

Add the port's record to RDMA_NLDEV_CMD_PORT_GET, as two tables of names.
The old attribute stays as it is.
END

stage needs include/rdma/rdma_needs.h $core/caps.c
commit <<'END'
RDMA/core: Let a ULP declare what it needs of a port

A ULP that is given a port that it cannot use finds out late, from
ib_create_qp() or a failed work request, and the error does not say what
was missing.

Add struct rdma_needs: the capabilities that a ULP requires, a set of
which it needs one, those that it uses where it can, and the least of each
limit that will do. There is deliberately no way to ask for a protocol.

rdma_needs_check() holds a port against a declaration, and gives every
unmet need at once. rdma_verdict_text() puts that into words, such as
"missing fast-reg; send-sge: needs 4, has 3".
END

edit before include/rdma/rdma_cm.h '^#include <uapi/rdma/rdma_user_cm.h>' <<<'#include <rdma/rdma_needs.h>'
edit redefine include/rdma/rdma_cm.h rdma_restrict_node_type <<'END'
/**
 * rdma_set_needs - Keep an RDMA identifier off ports that fall short.
 *
 * @id: RDMA identifier, before rdma_bind_addr(), rdma_resolve_addr() and
 *   rdma_listen().
 * @needs: What the caller needs of a port. It is copied, but its name must
 *   outlive @id.
 *
 * Binding then passes over such ports. If only they have the address, it fails
 * with -EOPNOTSUPP, and the log says what is missing. A listener gets no
 * request that came through one.
 *
 * Context: Process context. May sleep.
 * Return: 0; -EINVAL if @needs has no name; -EALREADY if @id is no longer idle.
 */
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs);
END
edit replace $core/cma_priv.h restricted_node_type </dev/null
edit after $core/cma_priv.h '\bgid_type;' <<<$'\tstruct rdma_needs\tneeds; /* None if it has no name */'
edit redefine $core/cma.c rdma_restrict_node_type <<'END'
int rdma_set_needs(struct rdma_cm_id *id, const struct rdma_needs *needs)
{
	struct rdma_id_private *id_priv =
		container_of(id, struct rdma_id_private, id);

	if (!needs->name)
		return -EINVAL;

	guard(mutex)(&lock);
	if (READ_ONCE(id_priv->state) != RDMA_CM_IDLE)
		return -EALREADY;

	id_priv->needs = *needs;
	return 0;
}
EXPORT_SYMBOL(rdma_set_needs);
END
edit above $core/cma.c cma_acquire_dev_by_src_ip <<'END'
static int cma_check_port_fit(const struct rdma_id_private *id_priv,
			      const struct ib_device *device, u32 port)
{
	if (!id_priv->needs.name)
		return 0;
	return rdma_needs_check(device, port, &id_priv->needs, NULL);
}

@static drivers/infiniband/core/cma_selection.c cma_device_fits

static noinline_for_stack void cma_report_refusal(const struct rdma_id_private *id_priv,
						  const struct ib_device *device, u32 port)
{
	char reason[RDMA_VERDICT_LEN];
	struct rdma_verdict verdict;

	rdma_needs_evaluate(device, port, &id_priv->needs, &verdict);
	pr_info_ratelimited("RDMA CMA: %s refuses %s/%u: %s\n", id_priv->needs.name,
			    dev_name(&device->dev), port,
			    rdma_verdict_text(&verdict, reason, sizeof(reason)));
}

/* A wildcard listener is on a whole device, of which only some ports may do. */
static int cma_check_request(const struct rdma_id_private *listen_id,
			     const struct rdma_cm_id *id)
{
	int ret = cma_check_port_fit(listen_id, id->device, id->port_num);

	if (ret)
		cma_report_refusal(listen_id, id->device, id->port_num);
	return ret;
}
END
{
	rules_of core/selection.cocci bind_by_gid loopback_{device,port,fallback} |
		sed -E 's/cap_af_ib\(rdma_port_caps\((.*port)\)\)/rdma_cap_af_ib(\1)/
			s/cap_ib_cm\(rdma_device_caps\(device\)\)/rdma_cap_ib_cm(device, 1)/'
	cat <<'END'
// Sites: 1
@listen_on_device@
expression id_priv, device;
@@
	if (
-	    id_priv->restricted_node_type != RDMA_NODE_UNSPECIFIED && id_priv->restricted_node_type != device->node_type
+	    !cma_device_fits(id_priv, device)
	) return 0;

// Sites: 1
@no_gate@
expression id_priv;
@@
-	if (id_priv->restricted_node_type != RDMA_NODE_UNSPECIFIED && ...) continue;

// Sites: 1
@inherit@
expression child, parent;
@@
-	child->restricted_node_type = parent->restricted_node_type;
+	child->needs = parent->needs;

// Sites: 1
@no_first_value@
expression id_priv;
@@
-	id_priv->restricted_node_type = RDMA_NODE_UNSPECIFIED;

// Sites: 1
@bind_by_address@
identifier id_priv;
expression attr, device, port;
symbol ret;
@@
 cma_acquire_dev_by_src_ip(struct rdma_id_private *id_priv) {
 <+...
	attr = cma_validate_port(device, port, ...);
+	if (!IS_ERR(attr) && cma_check_port_fit(id_priv, device, port)) {
+		rdma_put_gid_attr(attr);
+		unfit_device = device;
+		unfit_port = port;
+		ret = -EOPNOTSUPP;
+		continue;
+	}
 ...+>
 }

// Sites: 1
@report_bind@
identifier id_priv;
@@
 cma_acquire_dev_by_src_ip(struct rdma_id_private *id_priv) {
 <+...
+	if (unfit_device)
+		cma_report_refusal(id_priv, unfit_device, unfit_port);
 out:
 ...+>
 }
END
	for cm in ib iw; do
		cat <<-END
			// Sites: 1
			@${cm}_request@
			expression result, conn_id, listen_id;
			@@
			 result = cma_${cm}_acquire_dev(conn_id, listen_id, ...);
			+if (!result)
			+	result = cma_check_request(listen_id, &conn_id->id);
		END
	done
} | rules $core/cma.c
edit before $core/cma.c 'iboe_gid, \*gidp;' <<<$'\tstruct ib_device *unfit_device = NULL;'
perl -0pi -e 's/iboe_gid, \*gidp;.*?u32 port\K/, unfit_port = 0/s' $core/cma.c

smbdirect=fs/smb/smbdirect
edit above $smbdirect/socket.c smbdirect_socket_set_initial_parameters <<'END'
static const struct rdma_needs smbdirect_ib_needs = {
	.name		= "smbdirect",
	.required	= RDMA_CAP_IB_CM,
};

static const struct rdma_needs smbdirect_iw_needs = {
	.name		= "smbdirect",
	.required	= RDMA_CAP_IW_CM,
};
END
rules $smbdirect/socket.c <<'END'
// Sites: 1
@ib@
expression id;
@@
-	rdma_restrict_node_type(id, RDMA_NODE_IB_CA)
+	rdma_set_needs(id, &smbdirect_ib_needs)

// Sites: 1
@iw@
expression id;
@@
-	rdma_restrict_node_type(id, RDMA_NODE_RNIC)
+	rdma_set_needs(id, &smbdirect_iw_needs)
END
commit <<'END'
RDMA/cma: Replace rdma_restrict_node_type() with rdma_set_needs()

One address can belong to several ports, as with siw and rxe on one
netdev, and the RDMA CM binds the first. rdma_restrict_node_type() lets a
ULP choose, but only by the type of the device, and it is not applied to
loopback or AF_IB addresses.

Let the id carry a struct rdma_needs instead. Every way of binding passes
over the ports that fall short, and a listener gets no request through
one. If only such ports have the address, binding fails with -EOPNOTSUPP
where it used to give -ENODEV, and the log says what is missing. An id
without needs, which includes every id of user space, behaves as before.

The only caller, smbdirect, meant the connection manager, and now says so.
END
