#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# convert.sh KDIR [SOURCE.deb]: convert the IPoIB and RDMA CM sources of exactly
# that kernel, in the cache, and print their directory.  KDIR may be a source tree.
#
# A kernel built from source has them.  For one of Debian's, they come from the
# linux-source package of the same version: through apt, or as SOURCE.deb.

# shellcheck source=scripts/convert-lib.sh
. "$(dirname "$0")/convert-lib.sh"

core=$top/drivers/infiniband/core
CMA_FILES=(cma.c cma_configfs.c cma_trace.c cma_priv.h cma_trace.h core_priv.h mad_priv.h restrack.h)
LOOK_UP='\brdma_(port|device)_caps\b'

check_no_look_up()
{
	local left

	left=$(find_left "$LOOK_UP" "$@")
	[ -z "$left" ] || die "these look a record up, where it is kept beside the port:"$'\n'"$left"
}

check_nothing_left()
{
	local left

	left=$(find_left "$FABRIC_TEST" cma/cma*.[ch] ipoib/*.[ch])
	[ -z "$left" ] || die "these still ask which fabric a port is:"$'\n'"$left"
	check_no_look_up cma/cma*.[ch] ipoib/*.[ch]
}

convert()
{
	say "Converting IPoIB and the RDMA CM"
	mkdir cma ipoib
	cp "${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" cma
	cp "$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} ipoib

	# No header is patched, so every structure keeps its layout.
	cat "$core"/{checks,default,selection,fallback,records}.cocci >cma.cocci
	apply cma.cocci cma/cma{,_configfs}.c
	apply "$ulp/ipoib/ipoib.cocci" ipoib/ipoib_{main,cm}.c
	rm cma.cocci
	check_nothing_left
}

use_kernel "$@"
check_no_look_up {"$core","$ulp"/ipoib}/*.[ch]

key=$(cat "$0" "$top/scripts/convert-lib.sh" "$ulp/allowed-checks" {"$core","$ulp"/ipoib}/*.cocci \
	"$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} \
	"${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" | sha256sum | cut -c-16)
once "$cache/converted-$key" convert
echo "$cache/converted-$key"
