// SPDX-License-Identifier: GPL-2.0
/* What a ULP needs of the host, beyond its port: a module, a namespace and an address. */

#include <stdlib.h>
#include <sys/utsname.h>

#include "path.h"

#define BY_THE_KERNEL	""

/* From each ULP's source. One that is not here demands a link, and nothing more. */
static const struct ulp_host {
	const char *name;
	enum ulp_demand demand;
	bool init_net_only;
	const char *loaded_by;	/* the module that loads it on first use, if any does */
} hosts[] = {
	{ "rdma_cm",	 DEMANDS_IP },
	{ "umad",	 DEMANDS_NOTHING },
	{ "nvme-rdma",	 DEMANDS_IP,	   true,  "nvme_fabrics" },
	{ "nvmet-rdma",	 DEMANDS_IP,	   true,  "nvmet" },
	{ "nfs",	 DEMANDS_IP,	   false, BY_THE_KERNEL },
	{ "nfsd",	 DEMANDS_IP,	   false, "nfsd" },
	{ "iser",	 DEMANDS_IP,	   true },
	{ "isert",	 DEMANDS_IP,	   true,  "iscsi_target_mod" },
	{ "srp",	 DEMANDS_IP_OR_SA },
	{ "srpt",	 DEMANDS_IP_OR_SA, true },
	{ "rtrs-client", DEMANDS_IP_OR_SA, true },
	{ "rtrs-server", DEMANDS_IP_OR_SA, true },
	{ "rds",	 DEMANDS_IP,	   true },
	{ "smc",	 DEMANDS_IP,	   false, BY_THE_KERNEL },
	{ "cifs",	 DEMANDS_IP,	   true,  BY_THE_KERNEL },
	{ "ksmbd",	 DEMANDS_IP,	   true },
	{ "9p",		 DEMANDS_IP,	   false, BY_THE_KERNEL },
	{}
};

static const struct ulp_host *host_of(const struct ulp *ulp)
{
	const struct ulp_host *host = hosts;

	while (host->name && strcmp(host->name, ulp->needs.name))
		host++;
	return host;
}

enum ulp_demand ulp_demand(const struct ulp *ulp)
{
	return host_of(ulp)->demand;
}

/* Only the initial namespace has the settings that apply to all. */
struct obstacle namespace_obstacle(const struct ulp *ulp)
{
	if (!host_of(ulp)->init_net_only || has_file("/proc/sys/net/core/netdev_max_backlog") ||
	    !has_file("/proc/sys/net/core"))
		return (struct obstacle){};
	return (struct obstacle){
		"initial-namespace-only",
		format("it uses only the host's network namespace: run it there")
	};
}

/* One of depmod's lists, whole; or NULL, as in most containers. */
static char *read_list(const char *name)
{
	struct utsname host;
	char *list = NULL;
	size_t size;
	FILE *file;

	uname(&host);
	file = fopen(format("/lib/modules/%s/%s", host.release, name), "r");
	if (!file)
		return NULL;
	if (getdelim(&list, &size, '\0', file) < 0)
		list = format("%s", "");
	fclose(file);
	return list;
}

/* The rest of the line that begins with @module's file, or NULL. A file may have - for _. */
static char *find_module(const char *list, const char *module)
{
	for (const char *line = list, *end; *line; line = end + !!*end) {
		const char *colon = line + strcspn(line, ":\n");
		const char *name = memrchr(line, '/', colon - line);

		end = strchrnul(colon, '\n');
		if (name && rdma_name_matches(name + 1, strcspn(name + 1, "."), module))
			return format("%.*s", (int)(end - colon), colon);
	}
	return NULL;
}

static bool is_loaded(const char *module)
{
	return has_file(format("/sys/module/%s", module));
}

static struct obstacle not_built(const struct ulp *ulp, const char *how)
{
	return (struct obstacle){ "not-built", format("this kernel has %s %s: use another kernel",
						      how, ulp->module) };
}

/* A module that has other transports, such as cifs, needs ib_core only if it has RDMA too. */
struct obstacle module_obstacle(const struct ulp *ulp)
{
	const char *loader = host_of(ulp)->loaded_by, *needs;
	bool modular_core = has_file("/sys/module/ib_core/holders");
	static char *modules, *built_in;

	if (!ulp->module)
		return (struct obstacle){};
	if (is_loaded(ulp->module)) {
		if (modular_core && has_file(format("/sys/module/%s/holders", ulp->module)) &&
		    !has_file(format("/sys/module/ib_core/holders/%s", ulp->module)))
			return not_built(ulp, "no RDMA in");
		return (struct obstacle){};
	}

	modules = modules ?: read_list("modules.dep");
	built_in = built_in ?: read_list("modules.builtin");
	if (built_in && find_module(built_in, ulp->module))
		return (struct obstacle){};
	if (modules) {
		needs = find_module(modules, ulp->module);
		if (!needs)
			return not_built(ulp, "no");
		if (modular_core && !strstr(needs, "/ib_core.ko"))
			return not_built(ulp, "no RDMA in");
		if (loader && (!*loader || is_loaded(loader)))
			return (struct obstacle){};
	}
	return (struct obstacle){ "not-loaded",
				  format("not loaded: run modprobe %s", ulp->module) };
}
