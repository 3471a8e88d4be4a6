#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# find-stack.sh RELEASE KDIR: which RDMA stack modules for that kernel are built against.
#
# For a vendor's, print its directory and a tag that changes with its headers.
# For the kernel's own, print nothing.  If there is no way to build, print why and fail:
# with status 3 if there is no need to, since ib_core keeps the records itself.
#
# $RDMA_STACK is "kernel" or a directory, to overrule the search.
# $RDMA_SYSROOT is the root to search, if it is not this one.

set -uo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

release=$1
kdir=$2
root=${RDMA_SYSROOT-}
stack=${RDMA_STACK-}

is_stack()
{
	[ -e "$1/Module.symvers" ] && [ -e "$1/include/rdma/ib_verbs.h" ]
}

# has_kernel_exports MODULE: it is the kernel's own ib_core, perhaps with a fix.
has_kernel_exports()
{
	local exports

	exports=$(modprobe --show-exports "$1" 2>/dev/null) && [ -n "$exports" ] &&
		! grep -qvxFf <(cut -f1,2 "$kdir/Module.symvers") <<<"$exports"
}

# Only the module exports its table.
use_kernel_stack()
{
	grep -qsw rdma_needs_check "$kdir/Module.symvers" && ! grep -qw rdma_caps_records "$kdir/Module.symvers" ||
		exit 0
	echo "Linux $release keeps ports' records in ib_core, and needs no rdma_caps"
	exit 3
}

# The module decides, since the vendor's headers outlive its removal.
search()
{
	local modules=$root/lib/modules/$release module built_for

	module=$(find "$modules/" -path "$modules/kernel" -prune -o \
		\( -name ib_core.ko -o -name 'ib_core.ko.*' \) -xtype f -print -quit 2>/dev/null)
	[ -n "$module" ] || use_kernel_stack

	# RHEL's weak-updates links to the module of another release.
	built_for=$(realpath "$module")
	built_for=${built_for##*/lib/modules/}
	built_for=${built_for%%/*}

	# Not "default", which is one link for all kernels.
	for stack in "$root"/usr/src/ofa_kernel{,-dkms}/{*/,}{"$release","$built_for"}; do
		! is_stack "$stack" || return 0
	done
	! has_kernel_exports "$module" || use_kernel_stack
	echo "$module replaces the kernel's ib_core, but its headers are not in" \
		"$root/usr/src/ofa_kernel/$(uname -m)/$built_for: install them, or set RDMA_STACK to their directory"
	exit 1
}

[ "$stack" != kernel ] || use_kernel_stack
[ -n "$stack" ] || search
if [[ $stack != /* ]] || ! is_stack "$stack"; then
	echo "RDMA_STACK must be \"kernel\", or the full path of a directory that has Module.symvers" \
		"and include/rdma/ib_verbs.h: $stack is not"
	exit 1
fi
echo "$stack $(cat "$stack"/Module.symvers "$stack"/include/rdma/*.h | sha256sum | cut -c-8)"
