#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernel-hook RELEASE: build rdma_caps for a kernel that has just been installed.
#
# This stands in for DKMS's AUTOINSTALL, where a failed build leaves the kernel
# package unconfigured.  It always succeeds.

release=$1
modules=/lib/modules/$release
core=rdma-caps/@VERSION@

# A kernel package may be upgraded without a change of name.
is_stale()
{
	local file

	for file in "$modules"/updates/dkms/rdma_caps.ko*; do
		[ -e "$file" ] && modprobe --show-modversions "$file" |
			grep -qvxFf <(cut -f1,2 "$modules/build/Module.symvers") && return
	done
}

build()
{
	if is_stale; then
		dkms unbuild "$core" -k "$release" || return
	fi
	dkms install "$core" -k "$release"
}

# A kernel package's standard output may belong to debconf.
exec >&2 </dev/null

if [ -e "$modules/build/include" ] && [ ! -e /etc/dkms/no-autoinstall ] &&
	grep -qs '^CONFIG_INFINIBAND=' "$modules/build/.config"; then
	build || echo "rdma-caps: cannot build rdma_caps for Linux $release, which will run" \
		"without it. See /var/lib/dkms/$core/build/make.log."
fi
/usr/lib/rdma-caps/select-modules "$release"
exit 0
