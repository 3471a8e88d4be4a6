#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build-ulps.sh KERNEL [NAME]...: convert the in-tree ULPs, or those named, and build
# the ones that the kernel has into build/KERNEL/ulps/modules.  Any warning is an error.
#
# They are not installed: a guest loads them with kunit/guest/ulps.sh.

# shellcheck source=scripts/convert-lib.sh
. "$(dirname "$0")/convert-lib.sh"

flavour=${1-}
kernel=$("$top/scripts/kernel.sh" "$flavour")
out=$top/build/$flavour/ulps
names=("${@:2}")
[ $# -gt 1 ] || mapfile -t names < <(cd "$ulp" && dirname -- */manifest)

"$top/scripts/build.sh" "$flavour"
mkdir -p "$out/modules"
exec 9>"$out.lock"
flock 9
grep -P '/rdma_caps\t' "$out/../src/Module.symvers" |
	install -C -m 644 /dev/stdin "$out/rdma_caps.symvers"

# A file whose text is the same keeps its time, and so its object.
update_sources()
{
	local file

	[ "$(readlink "$2/origin")" != "$1" ] || return 0
	while read -r file; do
		cmp -s "$1/$file" "$2/$file" || install -D "$1/$file" "$2/$file"
	done < <(cd "$1" && find . -type f)
	ln -sfn "$1" "$2/origin"
}

build()
{
	local work=$out/$name converted headers module option modules=() status=0

	converted=$("$top/scripts/convert-ulp.sh" "$kernel/build" "$name")
	[ -n "$converted" ] || return 0
	while read -r module option; do
		! grep -qx "CONFIG_$option=[ym]" "$kernel/build/.config" || modules+=("$module")
	done < <(manifest "$name" module)
	if [ ${#modules[@]} = 0 ]; then
		say "$flavour is configured without $name"
		return
	fi

	[ "$(readlink "$work/kernel")" = "$kernel" ] || rm -rf "$work"
	update_sources "$converted" "$work"
	ln -sfn "$kernel" "$work/kernel"
	headers=$ulp/$(manifest "$name" headers | grep . || echo "$name")
	{
		echo "subdir-ccflags-y := -I$top/include -I$headers"
		dirname -- "${modules[@]}" | uniq | sed 's|.*|obj-m += &/|'
	} | install -C -m 644 /dev/stdin "$work/Kbuild"

	say "Building $name for $flavour"
	make -k -C "$kernel/build" M="$work" -j "$(nproc)" KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= \
		KBUILD_EXTRA_SYMBOLS="$out/rdma_caps.symvers" "${modules[@]}" >"$work/build.log" 2>&1 || status=$?
	if grep -qiE '(warning|error):' "$work/build.log" || [ $status != 0 ]; then
		grep -vE '^(  [A-Z]{2,} |make.*directory)' "$work/build.log" >&2
		die "the build of $name for $flavour is not clean"
	fi
	ln -f "${modules[@]/#/$work/}" "$out/modules"
}

for name in "${names[@]}"; do
	build
done
