#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build finds a vendor's RDMA stack and reads its headers, or says why not.
# "make test-packages" loads the result.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"
# shellcheck source=tools/testing/packages/vendor/stand-in.sh
. "$top/tools/testing/packages/vendor/stand-in.sh"

kernel=$("$top/scripts/kernel.sh" stock-6.12)
release=$(kernel_release "$kernel/build")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
modules=$work/root/lib/modules
headers=$work/root/usr/src/ofa_kernel/x86_64/$release
object=drivers/infiniband/caps/record.o

compile()
{
	make -s -C "$kernel/build" M="$work/src" RDMA_SYSROOT="$work/root" W=1 KCFLAGS='-Werror -g0' "$@" $object
}

# reads DIR TITLE [VARIABLE]...: the compiler itself lists the headers that it has read.
reads()
{
	compile "${@:3}"
	grep -qE "^ *$1.*/include/rdma/ib_verbs.h" "$work/src/${object%/*}/.record.o.cmd" ||
		die "$2: it read another ib_verbs.h"
}

# refused REGEX [VARIABLE]...
refused()
{
	local output

	! output=$(compile "${@:2}" 2>&1) || die "it built, in place of saying /$1/"
	[[ $output =~ $1 ]] || die "wanted /$1/, got: $output"
}

link_sources "$work/src"
stand_in_headers "$headers"
touch "$headers/Module.symvers"
own=${kernel//+/\\+}
reads "$own" "with only a vendor's headers"

install -D /dev/null "$modules/$release/updates/dkms/ib_core.ko.xz"

# A stack may be older than the kernel, and have what is now rdma/iter.h in another header.
sed s/_RDMA_ITER_H_/STAND_IN_ITER/ "$headers/include/rdma/iter.h" >>"$headers/include/rdma/ib_umem.h"
rm "$headers/include/rdma/iter.h"
compile drivers/infiniband/sw/sim/mr.o

echo 'struct ib_dmah;' >>"$headers/include/rdma/ib_verbs.h"
reads "$work/root" "with a vendor's ib_core"
grep -q COMPAT_HAS_DMAH "$work/src/${object%/*}/.record.o.cmd" || die "the probes read the kernel's headers"
refused 'converted modules .* do not fit' RDMA_CAPS_CONVERTED=m
refused 'RDMA_STACK must be .*/nowhere is not' RDMA_STACK=/nowhere

# RHEL links to the module that was built for an earlier release.
mv "$modules/$release" "$modules/earlier"
mkdir -p "$modules/$release/weak-updates"
ln -s "$modules/earlier/updates/dkms/ib_core.ko.xz" "$modules/$release/weak-updates"
mv "$headers" "${headers%/*}/earlier"
reads "${headers%/*}/earlier" "with a link to another release's ib_core"

mv "${headers%/*}/earlier" "$work/elsewhere"
refused 'weak-updates/ib_core.ko.xz replaces .* headers are not in .*/earlier'
reads "$work/elsewhere" "with RDMA_STACK" RDMA_STACK="$work/elsewhere"
