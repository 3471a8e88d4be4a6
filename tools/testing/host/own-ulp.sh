#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The semantic patch converts a sample ULP and flags what it cannot decide, and
# the result compiles against the installed headers.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

kernel=$("$top/scripts/kernel.sh" stock-6.12)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$top/tools/testing/host/own-ulp/legacy.c" .

semantic_patch()
{
	timeout 120 spatch --very-quiet --no-includes --sp-file "$top/scripts/coccinelle/rdma_caps.cocci" \
		"$@" legacy.c
}

semantic_patch -D patch --in-place >/dev/null
! grep -P '^(?!.*\b(cap_\w+)\(.*/\* \1 \*/).*/\* cap_\w+ \*/' legacy.c || die "these were not converted"
grep -q IB_MGMT_PROTO_IW_CM legacy.c || die "the list of fabrics did not become a test for a CM"
diff -u <(grep '/\* decide' legacy.c) <(semantic_patch -D context | sed -n 's/^-\t/\t/p') ||
	die "the wrong lines were flagged"
[ -z "$(semantic_patch -D patch)" ] || die "a second run changes more"
grep -q 'n += cap_odp(rdma_device_caps(device));' legacy.c || die "on-demand paging was not converted"

sed -i -e 's|rdma/rdma_caps.h|rdma/rdma_cm_caps.h|' \
	-e '/^static bool legacy_connects/i static const struct rdma_needs my_needs = { "my" };' legacy.c
semantic_patch -D declare -D needs=my_needs --in-place >/dev/null
for call in rdma_set_needs rdma_listen_for rdma_filter_event; do
	[ "$(grep -c "$call(.*&my_needs" legacy.c)" = 1 ] || die "$call() was not added once"
done
[ -z "$(semantic_patch -D declare -D needs=my_needs)" ] || die "a second run adds more"

make -s -C "$top" install-headers PREFIX="$work"
printf 'obj-m := legacy.o\ninclude %s\n' "$work/include/rdma-caps/ulp.mk" >Kbuild
timeout 300 make -s -C "$kernel/build" M="$work" RDMA_STACK=kernel W=1 KCFLAGS=-Werror RDMA_CAPS_SYMVERS=unused legacy.o
