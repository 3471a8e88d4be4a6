#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build.sh [-s] KERNEL: build everything for a kernel that kernel.sh knows, and
# lay it out in build/KERNEL/root as a guest sees it.  Any warning is an error.
#
#   -s   run sparse on every file too

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# check_sparse_ran: kbuild skips a sparse that it finds too old, and succeeds.
check_sparse_ran()
{
	local canary=$out/canary unchecked

	unchecked=$(comm -23 <(cd "$out/src" && find . -name '*.c' ! -name '*.mod.c' |
			       while read -r c; do [ ! -e "${c%.c}.o" ] || echo "${c#./}"; done | sort) \
			     <(sed -n "s|^  CHECK *\($out/src/\)\?||p" "$out/build.log" | sort))
	[ -z "$unchecked" ] || die "sparse did not see: $unchecked"

	mkdir -p "$canary"
	echo 'obj-m := canary.o' >"$canary/Kbuild"
	printf '#include <rdma/ib_verbs.h>\n__be32 canary(u32 n);\n__be32 canary(u32 n) { return n; }\n' \
		>"$canary/canary.c"
	[[ $(make -C "$kernel/build" M="$canary" C=2 canary.o 2>&1) = *'different base types'* ]] ||
		die "sparse missed a deliberate byte-order error"
}

# Debug information is slow to make, and no test reads it.
options=(RDMA_STACK=kernel W=1 KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES=)
if [ "${1-}" = -s ]; then
	options+=(C=2)
	shift
fi
kernel=$("$top/scripts/kernel.sh" "${1-}")
release=$(kernel_release "$kernel/build")
out=$top/build/$1
modules=$out/root/usr/lib/modules/$release

mkdir -p "$out"
exec 9>"$out.lock"
flock 9
[ "$(readlink "$out/kernel")" = "$kernel" ] || rm -rf "${out:?}"/*
ln -sfn "$kernel" "$out/kernel"

converted=$("$top/scripts/convert.sh" "$kernel/build")
link_sources "$out/src"
link_converted "$out/src" "$converted"
parts=(RDMA_CAPS_CONVERTED=m CONFIG_RDMA_ECHO=m CONFIG_RDMA_HELLO=m RDMA_CAPS_TESTS=m
	${COVERAGE:+CONFIG_GCOV_PROFILE_RDMA_CAPS=y})

say "Building for $1"
make -k -C "$kernel/build" M="$out/src" -j "$(nproc)" "${options[@]}" "${parts[@]}" modules \
	>"$out/build.log" 2>&1 && status=0 || status=$?
# The kernel's own cma.c annotates a mutex, which sparse cannot follow.
sed -i '\|/cma/cma\.c:[0-9:]* warning: context imbalance|d' "$out/build.log"
if grep -qiE '(warning|error):' "$out/build.log" || [ "$status" != 0 ]; then
	grep -vE '^(  [A-Z]{2,} |make.*directory)' "$out/build.log" >&2
	die "the build for $1 is not clean"
fi
[[ ${options[*]} != *C=2* ]] || check_sparse_ran
check_exports "$kernel/build" "$out/src"

mkdir -p "$modules/updates"
ln -sf "$kernel/lib/modules/$release"/{kernel,modules.order,modules.builtin{,.modinfo}} "$modules"
if [ -n "$(find "$out/src" -name '*.ko' -newer "$modules/modules.dep" 2>&1)" ]; then
	rm -f "$modules"/updates/*
	sed -e 's/\.k\?o$/.ko/' -e "s|^\([^/]\)|$out/src/\1|" "$out/src/modules.order" |
		xargs -d '\n' ln -t "$modules/updates"
	depmod -C /dev/null -b "$out/root/usr" "$release"
fi

for package in "$cache"/guest-only/*/usr; do
	[ ! -d "$package" ] || cp -rsn "$package" "$out/root"
done
make -s -C "$top" guest-programs DESTDIR="$out/root"
