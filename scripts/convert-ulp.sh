#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# convert-ulp.sh KDIR NAME: convert that kernel's own sources of the ULPs in
# drivers/infiniband/ulp/NAME, in the cache, and print their directory.  It prints
# nothing if that conversion is for other kernels.
#
# Each line of NAME/manifest is one of:
#
#   only PATH, unless PATH   the kernels that it is for
#   headers NAME             whose *_needs.h and *_glue.h to use, if not its own
#   copy DIR...              what the build needs of the kernel's tree
#   convert FILE [NEEDS]     include those headers, apply NAME.cocci and the public
#                            patch, and hold the file's ids and client to NEEDS
#   patch FILE...            apply NAME.cocci alone
#   module FILE.ko OPTION    what to build, where the kernel has CONFIG_OPTION

# shellcheck source=scripts/convert-lib.sh
. "$(dirname "$0")/convert-lib.sh"

PUBLIC=$top/scripts/coccinelle/rdma_caps.cocci
FLAG_TEST='\b(\w+_cap_flags|gid_type|(masked_)?atomic_cap|odp_caps|max_srq|ARPHRD_INFINIBAND)\b'

public_patch()
{
	spatch --timeout 120 --very-quiet --no-includes --in-place --no-show-diff --max-width 100 \
		--sp-file "$PUBLIC" "$@" || die "the public patch failed on ${*: -1}"
}

count()
{
	cat "${@:2}" | grep -cP "^\s+[^*\s].*$1|^\s+$1" || true
}

# The public patch states no counts, so see that it has left nothing out.
check_declared()
{
	local file needs

	[ "$(count '\brdma_(bind|resolve)_addr\(\w' "${sources[@]}")" = "$(count 'rdma_set_needs\(' "${sources[@]}")" ] ||
		die "$name binds an id that is not steered"
	[ "$(count '\brdma_listen\(\w' "${sources[@]}")" = 0 ] || die "$name has a listener that is not checked"
	for file in "${sources[@]}"; do
		! grep -qP '(case|==) RDMA_CM_EVENT_(ADDR_RESOLVED|CONNECT_REQUEST)' "$file" ||
			grep -q rdma_filter_event "$file" || die "$file has a handler that is not filtered"
	done
	while read -r _ needs; do
		[ -z "$needs" ] || grep -qP "rdma_needs_register(_client)?\(&$needs\b" "${sources[@]}" ||
			die "$name does not register $needs"
	done < <(manifest "$name" convert)
}

convert()
{
	local file needs includes left converted patched sources

	say "Converting $name"
	mapfile -t converted < <(manifest "$name" convert | cut -d' ' -f1)
	mapfile -t patched < <(manifest "$name" patch | xargs -rn1)
	printf -v includes '\\n#include "%s"' "${headers[@]##*/}"
	(cd "$source" && cp -r --parents "${copied[@]}" "$OLDPWD")

	[ ! -e "$ulp/$name/$name.cocci" ] || apply "$ulp/$name/$name.cocci" "${converted[@]}" "${patched[@]}"
	while read -r file needs; do
		# After the first header, which may define pr_fmt().
		sed -i "0,/^#include.*/s||&\n#include <rdma/rdma_cm_caps.h>$includes|" "$file"
		public_patch -D patch ${needs:+-D declare -D "needs=$needs"} "$file"
	done < <(manifest "$name" convert)

	mapfile -t sources < <(grep -rlE --include='*.[ch]' '\b(ib_device|rdma_cm_id|ib_gid_attr|rdma_cm_caps)\b' "${copied[@]}")
	left=$(find_left "$FABRIC_TEST|$FLAG_TEST" "${sources[@]}")
	[ -z "$left" ] || die "these still ask what a port is, or test a flag:"$'\n'"$left"
	check_declared
}

use_kernel "${1-}"
name=${2-}
[ -e "$ulp/$name/manifest" ] || die "no ULP '$name' in drivers/infiniband/ulp"
only=$(manifest "$name" only) unless=$(manifest "$name" unless)
[ -e "$source/$only" ] && { [ -z "$unless" ] || [ ! -e "$source/$unless" ]; } || exit 0

mapfile -t copied < <(manifest "$name" copy | xargs -n1)
headers=("$ulp/$(manifest "$name" headers | grep . || echo "$name")"/*.h)
key=$({
	cat "$0" "$top/scripts/convert-lib.sh" "$PUBLIC" "$ulp/allowed-checks"
	find "$ulp/$name" -type f ! -name '*.h' | sort | xargs -d '\n' cat
	echo "${headers[@]##*/}"
	(cd "$source" && find "${copied[@]}" -type f | sort | xargs -d '\n' cat)
} | sha256sum | cut -c-16)
once "$cache/converted-$name-$key" convert
echo "$cache/converted-$name-$key"
