#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stage.sh NAME: one stage of run.sh, inside the Debian root.

export TOP=/opt/test KERNEL=packaged HOME=/root DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8
mkdir -p /run/guest
# shellcheck source=kunit/guest/lib.sh
. $TOP/kunit/guest/lib.sh
# shellcheck source=kunit/guest/sim.sh
. $TOP/kunit/guest/sim.sh

release=$(basename /lib/modules/6.12.*)
clone=$TOP/clone
PATIENCE=600

# What an installation could leave behind.
list_files()
{
	find /boot /etc /usr /var/lib/dkms ! -type d ! -path '/var/lib/dkms/mok.*' | sort
}

# origin MODULE [RELEASE]: the directory of the file that modprobe would load.
origin()
{
	modinfo -k "${2:-$release}" -F filename "$1" | sed -E 's#^/lib/modules/[^/]+/(kernel|updates/[^/]+)/.*#\1#'
}

# check_uses TITLE stock|converted: for modprobe and in the initramfs.
check_uses()
{
	local wanted=kernel

	[ "$2" = stock ] || wanted=updates/rdma-caps-converted
	check_eq "$1" "$wanted $wanted $wanted" "$(origin rdma_cm) $(origin ib_ipoib) $(
		lsinitramfs "/boot/initrd.img-$release" |
			grep -oP 'modules/[^/]+/\K(kernel|updates/[^/]+)(?=/.*rdma_cm\.ko)')"
}

# check_says TITLE REGEX COMMAND...: COMMAND succeeds, and prints that.
check_says()
{
	local output

	if output=$("${@:3}" 2>&1); then
		check_match "$1" "$2" "$output"
	else
		fail "$1" "${*:3}: $output"
	fi
}

# shellcheck source=tools/testing/packages/chrooted.sh
. $TOP/tools/testing/packages/chrooted.sh
# shellcheck source=tools/testing/packages/booted.sh
. $TOP/tools/testing/packages/booted.sh
# shellcheck source=tools/testing/packages/vendor/stages.sh
. $TOP/tools/testing/packages/vendor/stages.sh

"$1"
sync
echo finished
