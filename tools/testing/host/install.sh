#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make install" keeps to DESTDIR and PREFIX, and "make uninstall" leaves no file.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

"$top/scripts/build.sh" stock-6.12
built=$top/build/stock-6.12
updates=lib/modules/$(kernel_release "$built/kernel/build")/updates
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root="$work/a root"

run_make()
{
	make -s -C "$top" -o modules BUILT="$built/src" KDIR="$built/kernel/build" DESTDIR="$root" "$@"
}

files()
{
	find "$root" ! -type d -printf '%P\n' | sort
}

# try PREFIX RULES-DIRECTORY
try()
{
	run_make install PREFIX="/$1"
	diff -u <(files) <({
		printf '%s\n' "$2/76-rdma-caps.rules" "$updates"/rdma-caps/{rdma_{caps,sim}.ko,Module.symvers} \
			"$1"/{bin/rdma-caps,lib/rdma-caps/udev-{protocols,default}} "$2/91-rdma-caps-default.rules" \
			"${2%/udev/*}"/systemd/system/{,sys-kernel-config.mount.wants/}rdma-caps-default.service \
			"$1"/share/{man/man8/rdma-caps.8,bash-completion/completions/rdma-caps} \
			"$1"/include/{rdma-caps/{ulp.mk,stack.mk,find-stack.sh},rdma/rdma_caps_netlink.h}
		find "$top/include/rdma" -name '*.h' -printf "$1/include/rdma-caps/rdma/%P\n"
	} | sort) || die "PREFIX=/$1 installs the wrong files"
	grep -qF "\"/$1/lib/rdma-caps/udev-protocols\"" "$root/$2/76-rdma-caps.rules" ||
		die "the udev rules name the wrong program"
	diff -u <(modprobe --show-exports "$root/$updates/rdma-caps/rdma_caps.ko" | sort) \
		<(cut -f1,2 "$root/$updates/rdma-caps/Module.symvers" | sort) ||
		die "Module.symvers is not the module's"

	run_make uninstall PREFIX="/$1" KDIR=/gone
	! files | grep . || die "these were left"
}

try usr/local usr/local/lib/udev/rules.d
try opt/rdma etc/udev/rules.d

install -D /dev/null "$root/$updates/dkms/rdma_caps.ko.xz"
[[ $(run_make install 2>&1) = *'remove rdma-caps-dkms first'* && $(files) = "$updates/dkms/rdma_caps.ko.xz" ]] ||
	die "it installs beside DKMS's copy"
