#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Install from a clone and from the packages, in a copy of a clean Debian root.
# Stages that compile run in a chroot, which is far quicker than emulation; the
# others boot the root under systemd, with no network.

# shellcheck source=scripts/packaging/debian-root.sh
. "$(dirname "$0")/../../../scripts/packaging/debian-root.sh"
# shellcheck source=tools/testing/packages/vendor/stand-in.sh
. "$top/tools/testing/packages/vendor/stand-in.sh"

[ "$EUID" = 0 ] || die "debootstrap and chroot need root: use sudo"
work=$top/build/packages
root=$work/root
passed=0
tsc_khz=$(host_tsc_khz)

# tally STAGE: each rests on those before it, so the first failure ends the run.
tally()
{
	local log=$work/$1.out checks failed

	checks=$(grep -ac '^ok ' "$log" || true)
	failed=$(grep -ac '^not ok ' "$log" || true)
	passed=$((passed + checks))
	if [ "$(tail -n 1 "$log")" != finished ] || [ "$failed" != 0 ] ||
		grep -asE -A30 'WARNING:|BUG[: ]|Oops|Kernel panic' "$work/$1.console"; then
		grep -av '^ok ' "$log" | tail -n 60 || true
		echo "not ok - $1; its logs are in $work"
		echo "$passed passed, $((failed + 1)) failed"
		exit 1
	fi
	echo "ok - $1: $checks checks ($SECONDS s)"
	SECONDS=0
}

chrooted()
{
	in_root "$root" /opt/test/tools/testing/packages/stage.sh "$1" &>"$work/$1.out" </dev/null || true
	tally "$1"
}

# booted STAGE SERIES [KERNEL-OPTION]: /boot is a disk, which is mounted late.
booted()
{
	local kernels

	mv "$root/boot" "$work/boot"
	mkdir "$root/boot"
	rm -f "$work/boot.img"
	mke2fs -q -t ext4 -L boot -d "$work/boot" "$work/boot.img" 256M >/dev/null
	kernels=("$work/boot/vmlinuz-$2".*)

	timeout --foreground 1200 qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none \
		-no-reboot -accel tcg -cpu qemu64,+rdrand -m 1024 -serial "file:$work/$1.console" \
		-kernel "${kernels[0]}" -initrd "${kernels[0]/boot\/vmlinuz/boot/initrd.img}" \
		-drive "file=${work//,/,,}/boot.img,format=raw,if=virtio" \
		-virtfs "local,path=${root//,/,,},mount_tag=root,security_model=passthrough" \
		-append "console=ttyS0 no_timer_check tsc=reliable tsc_early_khz=${tsc_khz:-0}
			 panic=-1 oops=panic ${3-} root=root rootfstype=9p rw
			 rootflags=trans=virtio,cache=loose,msize=262144 systemd.default_timeout_start_sec=900
			 systemd.run=\"/bin/sh -c '/opt/test/tools/testing/packages/stage.sh $1 >/opt/test/out 2>&1'\"
			 systemd.run_success_action=reboot-force systemd.run_failure_action=reboot-force" \
		</dev/null || true
	mv -T "$work/boot" "$root/boot"
	mv "$root/opt/test/out" "$work/$1.out" || touch "$work/$1.out"
	tally "$1"
}

set_up()
{
	local base vendor

	base=$(debian_root)
	vendor=$(stand_in)
	rm -rf "$work"
	mkdir -p "$work"
	cp -a --reflink=auto "$base" "$root"
	rm -rf "$root/var/log/journal"
	echo 'LABEL=boot /boot ext4 ro' >>"$root/etc/fstab"
	mkdir "$root/opt/test"
	cp -r "$top"/{kunit,tools,build/deb} "$root/opt/test"
	cp -r "$top/drivers/infiniband/ulp/minimal" "$root/opt/test"
	cp -r "$vendor" "$root/opt/test/stand-in"
	git clone -q --bare --no-hardlinks "$top" "$root/opt/test/rdma-caps.git"
}

rm -rf "$top/build/deb"
"$top/scripts/packaging/deb.sh" core
"$top/scripts/packaging/deb.sh" converted
find "$top/build/deb" -name '*.deb' -exec timeout 900 lintian --allow-root --fail-on error {} + ||
	die "lintian found an error"
passed=$((passed + 1))
set_up

chrooted install_from_source
chrooted ask_for_roce_v1
booted keep_default_of_module 6.12
booted keep_default_of_set 6.12
booted run_from_source 6.12
chrooted install_packages
booted run_packages 6.12
# Twice, since a boot chooses the modules for the next one too.
booted run_rebooted 6.12
booted run_rebooted 6.12
booted run_locked_down 6.12 lockdown=integrity
booted run_again 6.12
chrooted install_vendor_stack
booted run_vendor_stack 6.12
chrooted remove_vendor_stack
chrooted install_other_kernel
booted run_other_kernel 6.1
chrooted survive_changes
chrooted remove_packages
echo "$passed passed, 0 failed"
