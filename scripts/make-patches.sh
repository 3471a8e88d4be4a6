#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make-patches.sh: write the series for ib_core to build/patches, and print the
# directory of its git tree, in which the tag "base" is Debian's source.

# shellcheck source=scripts/convert-lib.sh
. "$(dirname "$0")/convert-lib.sh"
# shellcheck source=series/lib.sh
. "$top/series/lib.sh"

# The RDMA core and its users.  Drivers may well ask which mode they are in.
USERS=(drivers/infiniband/{core,ulp} drivers/nvme fs/smb net/{9p,rds,smc,sunrpc/xprtrdma})
OTHERS=(drivers/infiniband include/{rdma,uapi/rdma,linux/smbdirect.h,trace/events/rpcrdma.h}
	Documentation/{infiniband,ABI/testing})
IDENTITY='\b(rdma_(protocol_(ib|roce\w*|iwarp|raw_packet|usnic)|ib_or_roce|port_get_link_layer)'
IDENTITY+='|rdma_node_get_transport)\(|->node_type\b|\bops\.driver_id [!=]='

# count REGEX COMMIT DIR...: in code, and not in comments.
count()
{
	git archive "$2" "${@:3}" | tar -xO --wildcards '*.c' |
		REGEX=$1 perl -0ne 's|/\*.*?\*/||gs; $n++ while /$ENV{REGEX}/g; print $n + 0'
}

start_tree()
{
	local author

	rm -rf "$work"
	mkdir -p "$work"/{tree,before}
	cd "$work/tree"
	(cd "$source" && tar -c "${USERS[@]:2}" "${OTHERS[@]}") | tar -x
	sed 's/^ColumnLimit:.*/ColumnLimit: 100/' "$source/.clang-format" >"$work/.clang-format"

	# The user's own settings could add a sign-off, or change the patches' form.
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
	author=$(sed -n '/^M:\t/{s///p;q}' "$top/MAINTAINERS")
	git init -q -b series
	git config user.name "${author% <*}"
	git config user.email "$(grep -oP '<\K[^>]+' <<<"$author")"
	git config core.compression 0
	git add -A
	git commit -qm "The RDMA code of Debian's ${source##*/source-}"
	git tag base
}

check_exports_have_callers()
{
	local symbol

	while read -r symbol; do
		[ "$(git grep -lw "$symbol" -- '*.c' | wc -l)" -gt 1 ] || die "$symbol is exported without a caller"
	done < <(git diff base | grep -oP '^\+EXPORT_SYMBOL\w*\(\K\w+')
}

write_patches()
{
	local before after

	before=$(count "$IDENTITY" base "${USERS[@]}") after=$(count "$IDENTITY" HEAD "${USERS[@]}")
	[ $((before - after)) -gt "$after" ] || die "the series leaves $after of $before tests of identity"
	sed -e "s/@VERSION@/${source##*/source-}/; s/@BEFORE@/$before/; s/@AFTER@/$after/" \
		-e "s/@REMOVED@/$((before - after))/" \
		-e "s/@AFTER_IN_ULPS@/$(count "$IDENTITY" HEAD "${USERS[@]:1}")/" \
		-e "s/@IN_DRIVERS@/$(count "$IDENTITY" HEAD drivers/infiniband/{hw,sw})/" \
		"$top/series/cover-letter.txt" >"$work/cover"
	git config branch.series.description "$(<"$work/cover")"
	rm -rf "$top/build/patches"
	git format-patch -q --cover-letter --cover-from-description=subject --subject-prefix='RFC PATCH' \
		--no-signature -o "$top/build/patches" base
}

source=$("$top/scripts/kernel.sh" source-7.3)
work=$cache/series-${source##*/source-}/patches
mkdir -p "${work%/*}"
exec 9>"$work.lock"
flock 9

start_tree
for step in "$top"/series/steps/*.sh; do
	# shellcheck disable=SC1090 # each is checked by itself
	. "$step"
done
check_exports_have_callers
write_patches
echo "$work/tree"
