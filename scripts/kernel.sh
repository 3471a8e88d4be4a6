#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernel.sh FLAVOUR-SERIES: get a kernel into the cache and print its directory.
#
# FLAVOUR is "stock" for Debian's binary, "source" for its source tree alone, or the
# name of a file in kunit/configs.
# A bootable kernel's directory holds vmlinuz, build (a KDIR) and lib/modules.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/debian-kernel.sh"

unpack_stock()
{
	local meta=linux-image-$series-amd64 release kbuild headers

	# Debian 12's own series has no version in its meta-package's name.
	[ "$series" != 6.1 ] || meta=linux-image-amd64
	release=$(package_field "$series" "$meta" Depends | grep -oP '^linux-image-\K\S+')
	kbuild=$(package_field "$series" "linux-headers-$release" Depends |
		grep -oP 'linux-kbuild-[^ ,]+')

	say "Unpacking Debian's kernel $release"
	unpack_packages "$series" "$kbuild=$version" "linux-image-$release=$version" \
		"linux-headers-$release=$version" "linux-headers-${release%-amd64}-common=$version"
	mv "boot/vmlinuz-$release" vmlinuz
	headers=usr/src/linux-headers-$release
	sed -i "s|/usr/src/|$PWD/usr/src/|" "$headers/Makefile"
	ln -s "$headers" build

	# A guest has no use for hardware drivers, and decompresses slowly.
	cd "lib/modules/$release"
	rm -rf build source kernel/sound kernel/drivers/net/{ethernet,wireless} \
		kernel/drivers/infiniband/hw kernel/drivers/scsi/*/
	find kernel/drivers -mindepth 1 -maxdepth 1 -regextype egrep \
		! -regex '.*/(ata|block|char|infiniband|net|nvme|scsi|target|virtio)' \
		-exec rm -r {} +
	find kernel -name '*.ko.xz' -print0 | xargs -0r -P "$(nproc)" -n 100 xz -d
}

configure()
{
	local source option

	source=$(kernel_source "$series" "$version")
	make -s -C "$source" O="$PWD/build" tinyconfig >/dev/null
	cat "${configs[@]}" >>build/.config
	make -s -C build olddefconfig 2>/dev/null

	# Kconfig drops an option without a word if its dependencies are unmet.
	while read -r option; do
		grep -qxF "$option" build/.config || die "the kernel did not take $option"
	done < <(grep -hP '^CONFIG_(?!.*=n$)' "${configs[@]}" | grep -vxFf <(optional_options))
}

build_from_source()
{
	local variables

	say "Building the $flavour kernel $version: once, in five to ten minutes"
	configure
	mapfile -t variables < <(sed -n 's/^# make: //p' "${configs[@]}")
	make -C build -j "$(nproc)" "${variables[@]}" bzImage modules 2>&1 | tee build.log |
		perl -ne 'BEGIN { $| = 1 } print "    $n files compiled\n" if /^  CC/ && ++$n % 100 == 0' ||
		die "the build failed: $(tail -n 30 build.log)"
	make -s -C build INSTALL_MOD_PATH="$PWD" DEPMOD=true modules_install
	rm -f lib/modules/*/{build,source}
	cp build/arch/x86/boot/bzImage vmlinuz
}

add_series_config()
{
	local file=$top/kunit/configs/$1-$series.config

	[ ! -e "$file" ] || configs+=("$file")
}

config_key()
{
	grep -hE '^(CONFIG_|# make: )' "${configs[@]}" | sha256sum | cut -c-8
}

# A config line below "# if known" is for the kernels that have that option.
optional_options()
{
	sed -s -n '/^# if known/,$p' "${configs[@]}"
}

[[ ${1-} =~ ^([a-z]+)-([0-9]+\.[0-9]+)$ ]] ||
	die "'${1-}' is not a kernel's name, such as stock-6.12 or debug-6.12"
flavour=${BASH_REMATCH[1]}
series=${BASH_REMATCH[2]}
version=$(package_field "$series" "linux-source-$series" Version)

case $flavour in
source)
	dir=$(kernel_source "$series" "$version")
	;;
stock)
	dir=$cache/stock-$version
	once "$dir" unpack_stock
	;;
*)
	configs=("$top"/kunit/configs/{base,"$flavour"}.config)
	[ -e "${configs[1]}" ] || die "no kernel flavour '$flavour' in kunit/configs"
	parent=$(sed -n 's/^# extends: //p' "${configs[1]}")
	[ -z "$parent" ] || configs=("${configs[0]}" "$top/kunit/configs/$parent.config" "${configs[1]}")
	add_series_config "$flavour"
	dir=$cache/$flavour-$version-$(config_key)
	once "$dir" build_from_source
	;;
esac
echo "$dir"
