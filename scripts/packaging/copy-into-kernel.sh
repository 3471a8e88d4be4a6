#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# copy-into-kernel.sh [-c] TREE: add rdma_caps and the simulator to a kernel's
# source tree, as CONFIG_RDMA_CAPS and CONFIG_RDMA_SIM, and the KUnit suites that
# need no set-up as CONFIG_RDMA_CAPS_KUNIT_TEST.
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
	local dir=drivers/infiniband/$1 file

	while read -r file; do
		put "${file%/*}" "$top/$file"
	done < <(cd "$top" && find "$dir" -name '*.[ch]' ! -name '*.mod.c' && ls "$dir"/{Kconfig,Makefile})
	add_line "$dir/Makefile" 'include $(srctree)/drivers/infiniband/caps/compat/probes.mk'
	add_line "$dir/Makefile" 'ccflags-y += -include $(srctree)/drivers/infiniband/caps/compat/compat.h $(compat-flags)'
	add_line drivers/infiniband/Makefile "obj-\$($2) += $1/"
	add_line drivers/infiniband/Kconfig "source \"$dir/Kconfig\"" '/^source .*ipoib/'
}

# shellcheck disable=SC2016 # make expands them
add_suites()
{
	local dir=drivers/infiniband/caps/tests suites objects

	mapfile -t suites < <(grep -L 'Run by ' "$top"/kunit/suites/*_test.c)
	objects=("${suites[@]##*/}" fixtures/fake_device.c)
	put $dir "${suites[@]}" "$top"/kunit/suites/*.h "$top/kunit/configs/in-tree/.kunitconfig"
	put $dir/fixtures "$top"/kunit/fixtures/{*.h,fake_device.c}
	put drivers/infiniband/ulp/ipoib "$top"/drivers/infiniband/ulp/ipoib/ipoib_{caps,needs}.h
	add_line drivers/infiniband/caps/Makefile \
		"obj-\$(CONFIG_RDMA_CAPS_KUNIT_TEST) += \$(addprefix tests/,${objects[*]/%.c/.o})"
	add_line drivers/infiniband/caps/Makefile 'ccflags-y += -I$(srctree)/drivers/infiniband'
	cat >>"$tree/drivers/infiniband/caps/Kconfig" <<-END

		config RDMA_CAPS_KUNIT_TEST
			tristate "KUnit tests for RDMA port capabilities" if !KUNIT_ALL_TESTS
			depends on RDMA_CAPS && KUNIT
			default KUNIT_ALL_TESTS
	END
}

add_converted()
{
	local ours=$top/drivers/infiniband glue

	put drivers/infiniband/core "$converted"/cma/cma{,_configfs}.c "$ours"/core/*.[ch]
	put drivers/infiniband/ulp/ipoib "$converted"/ipoib/*.c "$ours"/ulp/ipoib/*.h
	for glue in "$ours"/core/*.c; do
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
put drivers/infiniband/caps/compat/missing/rdma "$top"/compat/missing/rdma/*.h
add_module caps CONFIG_RDMA_CAPS
add_module sw/sim CONFIG_RDMA_SIM
add_suites
[ -z "$converted" ] || add_converted
