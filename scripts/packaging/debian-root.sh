# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A clean Debian 12 root, in which packages and kernels may be installed.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "${BASH_SOURCE[0]}")/../debian-kernel.sh"

INSTALLED=(systemd-sysv udev rdma-core iproute2 initramfs-tools zstd dkms git sudo
	rdmacm-utils ibverbs-providers
	linux-image-6.12-amd64 linux-headers-6.12-amd64)
# These wait in apt's cache, so that a test needs no network.
STAGED=(linux-image-amd64 linux-headers-amd64 gcc make libc6-dev pkgconf libmnl-dev libjson-c-dev
	libibverbs-dev)

# in_root ROOT COMMAND...: its mounts and its processes end with it.
in_root()
{
	# shellcheck disable=SC2016 # the inner shell's
	timeout 1800 unshare --mount --pid --kill-child chroot "$1" /usr/bin/env -i HOME=/root \
		PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin LC_ALL=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive sh -c 'mount -t proc proc /proc && "$@"' sh "${@:2}"
}

bootstrap()
{
	local sources mirror

	# shellcheck disable=SC2016 # apt expands them
	sources=$(apt-get indextargets --format '$(LABEL) deb $(REPO_URI) $(RELEASE) main' |
		sed -n 's/^Debian\(-Security\)\? //p' | sort -u)
	mirror=$(awk '$3 == "bookworm" { print $2; exit }' <<<"$sources")
	[ -n "$mirror" ] || die "apt knows no mirror of Debian 12"
	say "Making a Debian root: once, in about five minutes"
	timeout 1800 debootstrap --variant=minbase bookworm root "$mirror" >log 2>&1 ||
		die "debootstrap failed: $(tail log)"
	echo "$sources" >root/etc/apt/sources.list
	install /dev/stdin root/usr/sbin/policy-rc.d <<<$'#!/bin/sh\nexit 101'
	cat >root/etc/apt/apt.conf.d/unattended <<-END
		APT::Get::Assume-Yes "true";
		APT::Install-Recommends "false";
		Dpkg::Use-Pty "false";
	END

	# depmod reads every module each time, and a guest has no hardware.
	{
		echo force-unsafe-io
		printf 'path-exclude=/lib/modules/*/kernel/%s/*\n' sound drivers fs net
		printf 'path-include=/lib/modules/*/kernel/%s*\n' fs/{9p,netfs,fscache,configfs,autofs}/ \
			fs/{ext4/,jbd2/,mbcache} net/{9p/9pnet{.,_virtio},ipv{4/,6/ip6_}udp_tunnel} \
			drivers/{virtio/,block/virtio_blk,net/{dummy,veth},infiniband/{core,sw/rxe,ulp/ipoib}/}
	} >root/etc/dpkg/dpkg.cfg.d/guest
	mkdir -p root/etc/initramfs-tools/conf.d
	echo MODULES=list >root/etc/initramfs-tools/conf.d/guest

	{
		in_root root apt-get -q --error-on=any update &&
		in_root root apt-get -q install "${INSTALLED[@]}" &&
		in_root root apt-get clean &&
		in_root root apt-get -q install --download-only "${STAGED[@]}"
	} >>log 2>&1 || die "apt-get failed in the root: $(tail log)"
	rm root/etc/resolv.conf
}

# debian_root: print where the root is.  Change only a copy of it.
debian_root()
{
	local key

	key=$({
		declare -f bootstrap
		echo "${INSTALLED[@]}" "${STAGED[@]}"
		package_field 6.12 linux-source-6.12 Version
	} | sha256sum | cut -c-8)
	once "$cache/root-$key" bootstrap
	echo "$cache/root-$key/root"
}
