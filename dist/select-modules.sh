#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# select-modules [--boot] RELEASE: put the converted rdma_cm and ib_ipoib in that
# kernel's updates/ if they are sure to load, and take them out if not.
#
# Whatever can change the answer runs this: the packages, DKMS, and each boot.

set -euo pipefail
shopt -s nullglob
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin

boot=
if [ "${1-}" = --boot ]; then
	boot=yes
	shift
fi
release=${1:?usage: ${0##*/} [--boot] RELEASE}
modules=/lib/modules/$release
package=/usr/lib/rdma-caps/converted/$release
active=updates/rdma-caps-converted

say()
{
	echo "rdma-caps: $*" >&2
}

# foreign NAME...: the files of those modules that are not the kernel's or ours.
foreign()
{
	local IFS='|'

	find "$modules" \( -path "$modules/kernel" -o -path "$modules/$active" \) -prune -o \
		-regextype egrep -regex ".*/($*)\.ko(\.[a-z]+)?" -print
}

signatures_are_enforced()
{
	grep -qsx Y /sys/module/module/parameters/sig_enforce ||
	grep -qsE '\[(integrity|confidentiality)]' /sys/kernel/security/lockdown ||
	grep -qsE '^CONFIG_(MODULE_SIG_FORCE|LOCK_DOWN_KERNEL_FORCE_(INTEGRITY|CONFIDENTIALITY))=y' \
		"/boot/config-$release"
}

# The image says which build will run next.  /boot may not be mounted, as early in
# a boot; then only the running kernel can be asked.
is_their_kernel()
{
	local images=(/boot/vmlinu[xz]-"$release")

	if [ -z "$boot" ] && [ ${#images[@]} != 0 ]; then
		grep -qaFf "$package/kernel-version" "${images[@]}"
	else
		[ "$(uname -rv)" = "$release $(<"$package/kernel-version")" ]
	fi
}

# namespace FILE: where that module looks for the exports of rdma_caps.
namespace()
{
	modinfo -F import_ns "$1" | sed -n '/^RDMA_CAPS/{p;q}'
}

# core_differs FILE: it has another namespace than the converted modules, lacks an
# export that they were built against, or wants other versions of the kernel's symbols.
core_differs()
{
	[ "$(namespace "$1")" != "$(namespace "$package/modules/rdma_cm.ko")" ] ||
	grep -qvxFf <(modprobe --show-exports "$1") "$package/core-exports" ||
	[ -n "$(modprobe --show-modversions "$1" | sort -u - "$package/core-imports" |
		cut -f2 | sort | uniq -d)" ]
}

# Print why the converted modules must not be used, if there is a reason.
obstacle()
{
	local vendor core cores

	if [ ! -d "$package" ]; then
		echo "their package is not installed"
		return
	elif ! is_their_kernel; then
		echo "they are for the build '$(<"$package/kernel-version")', which is not installed"
		return
	fi

	vendor=$(foreign ib_core ib_cm iw_cm rdma_cm ib_ipoib)
	mapfile -t cores < <(foreign rdma_caps)
	if [ -n "$vendor" ]; then
		echo "another RDMA stack is installed: ${vendor%%$'\n'*}"
	elif signatures_are_enforced; then
		echo "the kernel accepts only signed modules, and they are unsigned"
	elif [ ${#cores[@]} = 0 ]; then
		echo "rdma_caps is not built for this kernel: install linux-headers-$release"
	else
		for core in "${cores[@]}"; do
			if core_differs "$core"; then
				echo "$core has other symbol versions than they need: build their package again"
				return
			fi
		done
		# Symbol versions do not cover what the headers inline.
		sha256sum --check --status "$package/core-headers" 2>/dev/null ||
			echo "rdma_caps has other headers than they were built with: build their package again"
	fi
}

depmod_knows()
{
	grep -qs "^$active/" "$modules/modules.dep"
}

# Make modprobe and the initramfs follow a change.
refresh()
{
	[ -d "$modules/kernel" ] || return 0
	depmod "$release"
	if [ -z "$boot" ] && [ -e "/boot/initrd.img-$release" ] && command -v update-initramfs >/dev/null; then
		update-initramfs -u -k "$release" >&2
	else
		say "rebuild the initramfs of Linux $release if it loads RDMA modules"
	fi
	if [ "$release" = "$(uname -r)" ] && [[ -d /sys/module/rdma_cm || -d /sys/module/ib_ipoib ]]; then
		say "reboot to replace the rdma_cm and ib_ipoib that are loaded now"
		touch /run/reboot-required
	fi
}

[ -d "$package" ] || [ -d "$modules/$active" ] || depmod_knows || exit 0

reason=$(obstacle)
if [ -n "$reason" ]; then
	say "Linux $release uses no converted modules: $reason"
	[ -d "$modules/$active" ] || depmod_knows || exit 0
	rm -rf "${modules:?}/$active"
	rmdir "$modules/updates" 2>/dev/null || true
else
	say "Linux $release uses the converted rdma_cm and ib_ipoib"
	! { diff -r "$package/modules" "$modules/$active" &>/dev/null && depmod_knows; } || exit 0
	install -D -m 644 -t "$modules/$active" "$package"/modules/*
fi
refresh
