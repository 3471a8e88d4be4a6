#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build-module.sh KERNEL DIR DESTINATION: build someone's own module, whose Kbuild
# includes rdma-caps/ulp.mk, against what build.sh has built.  DIR stays as it is.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# = 3 ] || die "usage: ${0##*/} KERNEL DIR DESTINATION"
[ -e "$2/Kbuild" ] || [ -e "$2/Makefile" ] || die "'$2' has no Kbuild file or Makefile"
out=$top/build/$1
work=$(mktemp -d "$out/module.XXXXXX")
trap 'rm -rf "$work"' EXIT

mkdir "$work/src"
tar -C "$2" -ch --exclude-vcs --exclude='*.o' --exclude='*.ko' --exclude='.*.cmd' . | tar -C "$work/src" -x
make -s -C "$top" install-headers PREFIX="$work"
make -s -C "$out/kernel/build" -I "$work/include" M="$work/src" -j "$(nproc)" RDMA_STACK=kernel \
	RDMA_CAPS_SYMVERS="$out/src/Module.symvers" CONFIG_DEBUG_INFO_BTF_MODULES= modules >&2 ||
	die "the module in '$2' does not build"
[ -s "$work/src/modules.order" ] || die "'$2' builds no module: its Kbuild needs an obj-m line"
find "$work/src" -name '*.ko' -exec cp --remove-destination -t "$3" {} +
