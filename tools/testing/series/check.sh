#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check.sh [style|each|whole]...: the checks of build/patches that boot nothing, or those
# named.  Documentation/series.rst says what each shows.

# shellcheck source=tools/testing/series/lib.sh
. "$(dirname "$0")/lib.sh"

# Documentation/series.rst gives the reason for each.
IGNORED=MISSING_SIGN_OFF,FILE_PATH_CHANGES,MACRO_ARG_UNUSED
OTHER_ULPS=(drivers/nvme/{host,target}/rdma.o fs/smb/smbdirect/
	fs/smb/{client/smbdirect,server/transport_rdma}.o net/{rds,smc,sunrpc/xprtrdma}/ net/9p/trans_rdma.o)

# Linux 7.3 passes over Debian 12's sparse without failing.
build_sparse()
{
	fetch_lists sid deb-src
	apt-get -qq -c apt.conf -o APT::Sandbox::User="$(id -un)" source --download-only sparse
	tar -x --strip-components=1 -f sparse_*.orig.tar.*
	make -s -j "$(nproc)" sparse >build.log 2>&1 || die "cannot build sparse: see $PWD/build.log"
}

# kbuild TREE ARGUMENT...: with every driver on.
kbuild()
{
	local tree=$series/$1 configs=("$top"/kunit/configs/{base,ulps,ulps-7.3}.config "${0%/*}/drivers.config")

	if ! cat "${configs[@]}" "$tree/drivers/infiniband/Kconfig" | cmp -s - "$tree.o/wanted"; then
		[ -e "$tree.o/.config" ] || make -s -C "$tree" O="$tree.o" tinyconfig >/dev/null
		cat "${configs[@]}" >>"$tree.o/.config"
		sed -i '/CONFIG_NET_VENDOR/d' "$tree.o/.config"
		make -s -C "$tree.o" olddefconfig 2>/dev/null
		make -s -C "$tree.o" -j "$(nproc)" prepare
		cat "${configs[@]}" "$tree/drivers/infiniband/Kconfig" >"$tree.o/wanted"
	fi
	make -C "$tree.o" -j "$(nproc)" "${@:2}"
}

check_style()
{
	make_tree "$series/whole" "${patches[@]}"
	cd "$series/whole"
	scripts/checkpatch.pl --strict --terse --no-summary --show-types --ignore $IGNORED "${patches[@]:1}" ||
		die "checkpatch objects"
	scripts/kernel-doc -none -Wall -Werror include/rdma/rdma_{caps,needs}.h drivers/infiniband/core/caps.c
	cd "$OLDPWD"
	echo "ok - $((${#patches[@]} - 1)) patches pass checkpatch --strict, and kernel-doc is content"
}

check_each()
{
	local count patch drivers

	for ((count = 2; count <= ${#patches[@]}; count++)); do
		patch=${patches[count - 1]}
		make_tree "$series/each" "${patches[@]:0:count}"
		mapfile -t drivers < <(patched_files "$patch" | grep -oP '^drivers/infiniband/hw/\w+/' | uniq)
		kbuild each -s CFLAGS_MODULE=-Werror drivers/infiniband/{core,sw,ulp}/ "${OTHER_ULPS[@]}" \
			"${drivers[@]}" || die "${patch##*/} does not compile"
		echo "ok - ${patch##*/} compiles"
	done
}

# report LOG: "OBJECT MESSAGE" for the latest build of each object, without what moves: the
# tree's name and the lines' numbers.  The message "checked" means that sparse has seen it.
report()
{
	perl -ne 's{\S*/(whole|each)/}{}g; s/:\d+(:\d+)?//g;
		  @{$said{$object = $1}} = () if /^  CC \[M\] +(\S+)/;
		  push @{$said{$object}}, "checked\n" if /^  CHECK / && $object;
		  push @{$said{$object}}, $_ if /\b(warning|error):/i && $object;
		  END { for $o (keys %said) { print "$o $_" for "compiled\n", @{$said{$o}} } }' "$1" | sort -u
}

messages()
{
	report "$1" | cut -d' ' -f2- | sort -u
}

check_whole()
{
	local options=(-k -O W=1 C=1 CHECK="$cache/sparse/sparse") log=$series/whole.o/log option suspects new count

	once "$cache/sparse" build_sparse
	make_tree "$series/whole" "${patches[@]}"
	kbuild whole -s prepare
	while read -r option; do
		grep -qx "CONFIG_$option=m" "$series/whole.o/.config" || die "$option is not on"
	done < <(grep -hoP '^obj-\$\(CONFIG_\K\w+' "$series"/whole/drivers/infiniband/{hw,sw,ulp}/Makefile)

	# Only what is compiled is checked, so the log is kept with the objects.
	kbuild whole "${options[@]}" drivers/infiniband/ "${OTHER_ULPS[@]}" &>>"$log" ||
		die "the build failed: see $log"
	count=$(report "$log" | grep -c ' compiled$')
	[ "$(report "$log" | grep -c ' checked$')" = "$count" ] || die "sparse did not see every file"

	# One object for each warning is enough to show that the base has it too.
	mapfile -t suspects < <(report "$log" | grep -v /core/caps | sort -u -k2 | cut -d' ' -f1 | sort -u)
	make_tree "$series/each"
	(cd "$series" && mkdir -p each.o && cd each.o && rm -f "${suspects[@]}")
	kbuild each "${options[@]}" prepare "${suspects[@]}" &>"$log.base" || die "the base failed: see $log.base"
	new=$(comm -23 <(messages "$log") <(messages "$log.base"))
	[ -z "$new" ] || die "new warnings:"$'\n'"$new"
	echo "ok - $count files build under W=1 and sparse; the base has each of their" \
		"$(messages "$log" | grep -c :) distinct warnings"
}

[ $# != 0 ] || set -- style each whole
for part; do
	[[ $part =~ ^(style|each|whole)$ ]] || die "'$part' is not one of style, each and whole"
done
exec 8>"$series/check.lock"
flock 8
for part; do
	"check_$part"
done
