#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernel-hook RELEASE: build rdma_caps, and the simulator if its package is there, for
# a kernel that has just been installed, or whose RDMA stack may have changed.
#
# This stands in for DKMS's AUTOINSTALL, where a failed build leaves the kernel
# package unconfigured.  It always succeeds.

release=$1
modules=/lib/modules/$release
core=rdma-caps/@VERSION@
sim=rdma-sim/@VERSION@

# DKMS's own hook would build a vendor's stack only after this one has run.
build_vendor_stack()
{
	local name versions

	for name in mlnx-ofed-kernel mlnx-ofa_kernel; do
		versions=$(compgen -G "/var/lib/dkms/$name/*/source" | cut -d/ -f6 | sort -V)
		if [ -n "$versions" ] && ! compgen -G "/var/lib/dkms/$name/kernel-$release-*" >/dev/null; then
			dkms install "$name/${versions##*$'\n'}" -k "$release"
		fi
	done
}

# is_current FILE: it was built against this RDMA stack, whose tag ends its
# namespace, and for this kernel, which may be upgraded without a change of name.
is_current()
{
	local found stack tag

	found=$(/usr/include/rdma-caps/find-stack.sh "$release" "$modules/build") || return
	read -r stack tag <<<"$found"
	[[ $(modinfo -F import_ns "$1" | grep -m1 ^RDMA_CAPS) =~ ^RDMA_CAPS_[0-9]+${tag:+_$tag}$ ]] &&
		! modprobe --show-modversions "$1" |
		grep -qvxFf <(cut -f1,2 "$modules/build/Module.symvers" ${stack:+"$stack/Module.symvers"} \
			"/var/lib/dkms/$core/$release"/*/Module.symvers)
}

# build PACKAGE MODULE
build()
{
	local file

	if file=$(compgen -G "/var/lib/dkms/$1/$release/*/module/$2.ko*") && ! is_current "$file"; then
		dkms unbuild "$1" -k "$release" || return
	fi
	[[ $(dkms status "$1" -k "$release" 2>/dev/null) = *': installed'* ]] ||
		dkms install "$1" -k "$release"
}

# report_failure PACKAGE MODULE
report_failure()
{
	local log=/var/lib/dkms/$1/build/make.log

	echo "rdma-caps: cannot build $2 for Linux $release, which will run without it. See $log."
	sed -n 's/^.*\/compat\/[a-z]*\.mk:[0-9]*: \*\*\* \(.*\)  Stop\.$/rdma-caps: \1/p' "$log"
}

# A kernel package's standard output may belong to debconf.
exec >&2 </dev/null

if [ -e "$modules/build/include" ] && [ ! -e /etc/dkms/no-autoinstall ] &&
	grep -qs '^CONFIG_INFINIBAND=' "$modules/build/.config"; then
	build_vendor_stack
	reason=$(/usr/include/rdma-caps/find-stack.sh "$release" "$modules/build")
	if [ $? = 3 ]; then
		echo "rdma-caps: $reason"
	elif ! build $core rdma_caps; then
		report_failure $core rdma_caps
	elif [ -e /var/lib/dkms/$sim/source ]; then
		build $sim rdma_sim || report_failure $sim rdma_sim
	fi
fi
/usr/lib/rdma-caps/select-modules "$release"
exit 0
