# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every host script starts with.

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin

# A calling make's variables, such as KDIR or DESTDIR, are not meant for kbuild.
unset MAKEFLAGS MAKELEVEL MFLAGS

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-caps
export top cache

say()
{
	echo "==> $*" >&2
}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# once DIR COMMAND...: fill DIR by running COMMAND in it, unless that has
# succeeded before.  Other callers wait; an interrupted run starts afresh.
once()
(
	local dir=$1

	shift
	[ ! -e "$dir/.complete" ] || return 0
	mkdir -p "${dir%/*}"
	exec 9>"$dir.lock"
	flock 9
	[ ! -e "$dir/.complete" ] || return 0
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	"$@" >&2
	touch "$dir/.complete"
)

# kernel_release KDIR: what "uname -r" prints on that kernel.
kernel_release()
{
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$1/include/generated/utsrelease.h"
}

# A guest reads the host's TSC.  On a busy host it would measure that clock's
# rate wrongly, by several times, and every time-out with it.
host_tsc_khz()
{
	awk '/^bogomips/ { print int($3 * 500); exit }' /proc/cpuinfo
}

# link_sources DIR: mirror the modules' sources there, so that each kernel has
# objects of its own.  Kbuild before 6.13 writes them beside the source.
link_sources()
{
	local dir

	mkdir -p "$1"
	find "$1" -xtype l -delete
	ln -sf "$top/Kbuild" "$1"
	# Sources only: a plain "make" leaves its objects among them.
	while read -r dir; do
		mkdir -p "$1/$dir"
		find "$top/$dir" -maxdepth 1 -regextype egrep -regex '.*(\.[ch]|\.mk|/Makefile)' \
			! -name '*.mod.c' -exec ln -sf -t "$1/$dir" {} +
	done < <(cd "$top" && find compat drivers include kunit tools/testing/bench -type d)
}

# link_converted DIR CONVERTED: add what convert.sh made, and its glue.
link_converted()
{
	if [ "$(readlink "$1/converted/origin")" != "$2" ]; then
		rm -rf "$1/converted"
		mkdir "$1/converted"
		ln -s "$2" "$1/converted/origin"
	fi
	cp -rsf "$2"/{cma,ipoib} "$top"/drivers/infiniband/ulp/{Kbuild,ipoib} "$1/converted"
	cp -sf "$top"/drivers/infiniband/core/*.[ch] "$1/converted/cma"
}

# check_exports KDIR DIR: stock ULPs load on rdma_cm only if its CRCs stay.
check_exports()
{
	# shellcheck disable=SC2016 # awk's
	local list='$3 ~ /\/rdma_cm$/ { print $2, $1, $4 }' stock changed

	stock=$(awk "$list" "$1/Module.symvers" | sort)
	[ -n "$stock" ] || die "the kernel in $1 has no rdma_cm module to replace"
	changed=$(comm -23 <(echo "$stock") <(awk "$list" "$2/Module.symvers" | sort))
	[ -z "$changed" ] || die "the converted rdma_cm changes these exports: $changed"
}
