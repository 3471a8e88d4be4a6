#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The conversion refuses source that it cannot vouch for, and says why.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

source=$("$top/scripts/kernel.sh" source-6.12)
stock=$("$top/scripts/kernel.sh" stock-6.12)/build
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache

# refused REGEX COMMAND...
refused()
{
	local output

	! output=$("${@:2}" 2>&1) || die "this was accepted: ${*:2}"
	[[ $output =~ $1 ]] || die "wanted /$1/, got: $output"
}

# convert_edited FILE SED-SCRIPT: convert a kernel tree with that change.
convert_edited()
{
	rm -rf "$work/tree"
	mkdir -p "$work/tree"/{include/generated,drivers/infiniband/ulp}
	cp "$stock/include/generated/utsrelease.h" "$work/tree/include/generated"
	cp -r "$source/drivers/infiniband/core" "$work/tree/drivers/infiniband"
	cp -r "$source/drivers/infiniband/ulp/ipoib" "$work/tree/drivers/infiniband/ulp"
	sed -i "$2" "$work/tree/drivers/infiniband/$1"
	"$top/scripts/convert.sh" "$work/tree"
}

# shellcheck disable=SC2016 # sed's
refused 'still ask.*ipoib/ipoib_ib.c:[0-9]+:.*node_type' \
	convert_edited ulp/ipoib/ipoib_ib.c '$a int added(struct ib_device *d) { return d->node_type; }'
# shellcheck disable=SC2016 # sed's
refused 'look a record up.*cma/cma.c:[0-9]+:.*rdma_device_caps' \
	convert_edited core/cma.c '$a bool added(struct ib_device *d) { return cap_rc(rdma_device_caps(d)); }'
refused "rule 'af_ib' matches 0 sites, not 1" convert_edited core/cma.c s/rdma_cap_af_ib/renamed/
# Nothing else would notice that this port is never held to the id's needs.
refused "rule 'bind_by_address' matches 3 sites, not 4" \
	convert_edited core/cma.c 's/= cma_validate_port(req->device/= renamed(req->device/'
# shellcheck disable=SC2016 # sed's
refused "rule 'opa_path_records' matches 2 sites, not 1" convert_edited ulp/ipoib/ipoib_main.c \
	'$a bool added(struct ipoib_dev_priv *p) { return rdma_cap_opa_ah(p->ca, p->port); }'

rm -r "$work/tree/drivers"
refused "not one of Debian's kernels" "$top/scripts/convert.sh" "$work/tree"

install -d "$work/old" "$work/old/DEBIAN"
printf '%s\n' 'Package: linux-source-6.12' 'Version: 6.12.1-1' 'Architecture: all' \
	'Maintainer: none' 'Description: none' >"$work/old/DEBIAN/control"
dpkg-deb -b "$work/old" "$work/old.deb" >/dev/null
refused 'is linux-source-6.12 6.12.1-1, but the kernel was built from' \
	"$top/scripts/convert.sh" "$stock" "$work/old.deb"

sed '/\trdma_listen\t/s/^0x[0-9a-f]*/0x00000001/' "$stock/Module.symvers" >"$work/Module.symvers"
refused 'changes these exports: rdma_listen ' check_exports "$stock" "$work"
