#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# copy-into-kernel.sh [-c] TREE: add rdma_caps and the simulator to a kernel's
# source tree, as CONFIG_RDMA_CAPS and CONFIG_RDMA_SIM.
#
#   -c   convert the tree's IPoIB and RDMA CM too
#
# Files are replaced, never written to, so TREE may be a copy made of links.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

# put DIR FILE...
put()
{
	install -D -m 644 -t "$tree/$1" "${@:2}"
}

# add_line FILE LINE [SED-ADDRESS]: after that line, or at the end.
add_line()
{
	grep -qxF "$2" "$tree/$1" || sed -i "${3:-\$}a $2" "$tree/$1"
	grep -qxF "$2" "$tree/$1" || die "$1 has no place for: $2"
}

# shellcheck disable=SC2016 # make expands them
add_module()
{
	local dir=drivers/infiniband/$1 sources

	mapfile -t sources < <(find "$top/$dir" -name '*.[ch]' ! -name '*.mod.c')
	put "$dir" "${sources[@]}" "$top/$dir"/{Kconfig,Makefile}
	add_line "$dir/Makefile" 'include $(srctree)/drivers/infiniband/caps/compat/probes.mk'
	add_line "$dir/Makefile" 'ccflags-y += -include $(srctree)/drivers/infiniband/caps/compat/compat.h $(compat-flags)'
	add_line drivers/infiniband/Makefile "obj-\$($2) += $1/"
	add_line drivers/infiniband/Kconfig "source \"$dir/Kconfig\"" '/^source .*ipoib/'
}

add_converted()
{
	local ulp=$top/drivers/infiniband/ulp glue

	put drivers/infiniband/core "$converted"/cma/cma{,_configfs}.c "$ulp"/cma/*.[ch]
	put drivers/infiniband/ulp/ipoib "$converted"/ipoib/*.c "$ulp"/ipoib/*.h
	for glue in "$ulp"/cma/*.c; do
		add_line drivers/infiniband/core/Makefile "rdma_cm-y += $(basename "$glue" .c).o"
	done
	cat >>"$tree/drivers/infiniband/caps/Kconfig" <<-END

		config RDMA_CAPS_CONSUMERS
			def_tristate INFINIBAND
			select RDMA_CAPS
	END
}

converted=
if [ "${1-}" = -c ]; then
	converted=yes
	shift
fi
[ -e "${1-}/drivers/infiniband/core/cma.c" ] || die "'${1-}' is not a kernel's source tree"
tree=$(realpath "$1")
[ ! -e "$tree/drivers/infiniband/core/cma_caps.h" ] ||
	die "$tree is converted already: start from a clean tree"
[ -z "$converted" ] || converted=$("$top/scripts/convert.sh" "$tree")

put include/rdma "$top"/include/rdma/*.h
put include/uapi/rdma "$top"/include/uapi/rdma/*.h
put Documentation/netlink/specs "$top"/Documentation/netlink/specs/*.yaml
put drivers/infiniband/caps/compat "$top"/compat/{compat.h,probes.mk}
put drivers/infiniband/caps/compat/missing/kunit "$top"/compat/missing/kunit/*.h
add_module caps CONFIG_RDMA_CAPS
add_module sw/sim CONFIG_RDMA_SIM
[ -z "$converted" ] || add_converted
