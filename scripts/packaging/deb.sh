#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# deb.sh core: build the packages of the tool and of the DKMS module, in build/deb,
# and the simulator's in build/deb/sim.
# deb.sh converted [KDIR [SOURCE.deb]]: build the converted modules' package for
# that kernel, or else for Debian's 6.12.  It goes in build/deb/converted, where
# "apt install build/deb/*.deb" does not pick it up.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

version=$(dpkg-parsechangelog -l "$top/debian/changelog" -S Version)
mkdir -p "$top/build"
work=$(mktemp -d "$top/build/deb.XXXXXX")
trap 'rm -rf "$work"' EXIT
umask 022
mkdir "$work/source"

# build_into DIR: the packages of $work/source.
build_into()
{
	(cd "$work/source" && env -u DESTDIR -u KDIR -u PREFIX dpkg-buildpackage -b -uc -us) \
		&>"$work/log" || die "dpkg-buildpackage failed: $(tail -n 30 "$work/log")"
	rm -f "$work"/*-dbgsym_*.deb
	install -D -m 644 -t "$1" "$work"/*.deb
	(cd "$work" && for deb in *.deb; do echo "$1/$deb"; done)
}

core()
{
	say "Packaging the tool and the DKMS module"
	tar -C "$top" -c --exclude=./build --exclude-vcs . | tar -C "$work/source" -x
	rm -f "$top"/build/deb/{,sim/}*.deb
	build_into "$top/build/deb" | grep -v /rdma-caps-sim-
	mkdir -p "$top/build/deb/sim"
	mv "$top"/build/deb/rdma-caps-sim-*.deb "$top/build/deb/sim"
	echo "$top"/build/deb/sim/*.deb
}

# describe_build KDIR BUILT: what select-modules compares the installed system with.
describe_build()
{
	local core=$2/drivers/infiniband/caps/rdma_caps.ko

	grep -rhoP '^#define UTS_VERSION "\K[^"]+' "$1/include/generated" >kernel-version ||
		die "$1 does not say which build of the kernel it belongs to"
	modprobe --show-exports "$core" >core-exports
	modprobe --show-modversions "$core" >core-imports
	(cd "$top/include" && sha256sum rdma/*.h) | sed 's|  |  /usr/include/rdma-caps/|' >core-headers
	awk 'NR == FNR { stock[$2]; next } $3 ~ /\/rdma_cm$/ && !($2 in stock) { $3 = "rdma_cm"; print }' \
		FS='\t' OFS='\t' "$1/Module.symvers" "$2/Module.symvers" >modules/Module.symvers
}

converted()
{
	local kdir=${1-} release name files=$work/source/files

	[ -n "$kdir" ] || kdir=$("$top/scripts/kernel.sh" stock-6.12)/build
	"$top/scripts/build-converted.sh" "$kdir" "$files/modules" "${2-}" >&2
	kdir=$(realpath "$kdir")
	release=$(kernel_release "$kdir")
	name=rdma-caps-converted-$(tr 'A-Z_' 'a-z-' <<<"$release")

	say "Packaging the converted modules for Linux $release"
	cd "$files"
	strip -g modules/*.ko
	describe_build "$kdir" "$top/build/converted/$release"
	cp -r "$top/debian/converted" ../debian
	cp -r "$top"/debian/{changelog,copyright,source} ../debian
	sed -i "1s/^rdma-caps /$name /" ../debian/changelog
	sed -i "s/@PACKAGE@/$name/; s/@RELEASE@/$release/; s/@VERSION@/$version/" ../debian/{control,install,post*}
	build_into "$top/build/deb/converted"
}

case ${1-} in
core | converted) "$@" ;;
*) die "usage: ${0##*/} core | converted [KDIR [SOURCE.deb]]" ;;
esac
