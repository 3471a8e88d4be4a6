#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# convert.sh KDIR [SOURCE.deb]: convert the IPoIB and RDMA CM sources of exactly
# that kernel, in the cache, and print their directory.  KDIR may be a source tree.
#
# A kernel built from source has them.  For one of Debian's, they come from the
# linux-source package of the same version: through apt, or as SOURCE.deb.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/debian-kernel.sh"

ulp=$top/drivers/infiniband/ulp
CMA_FILES=(cma.c cma_configfs.c cma_trace.c cma_priv.h cma_trace.h core_priv.h mad_priv.h restrack.h)
FABRIC_TEST='\b(rdma_(protocol_(ib|roce\w*|iwarp|raw_packet|usnic)|cap_\w+|ib_or_roce|is_grh_required)'
FABRIC_TEST+='|rdma_(port_get_link_layer|node_get_transport)|roce_gid_type_mask_support) *\('
FABRIC_TEST+='|(->|\.)(node_type|driver_id|core_cap_flags)\b|\btransport *[!=]='

# Any other version might lack a security fix that the kernel has.
find_source()
{
	local version series offered

	if [ -e "$kdir/source/drivers/infiniband/core/cma.c" ]; then
		realpath "$kdir/source"
		return
	elif [ -e "$kdir/drivers/infiniband/core/cma.c" ]; then
		echo "$kdir"
		return
	fi

	version=$(grep -shoP 'UTS_VERSION ".* Debian \K\S+' "$kdir"/include/generated/{utsversion,compile}.h) ||
		[ -n "$version" ] || die "$kdir has no source, and is not one of Debian's kernels"
	series=$(cut -d. -f1,2 <<<"$version")
	if [ -n "$package" ]; then
		# shellcheck disable=SC2016 # dpkg expands them
		offered=$(dpkg-deb -W --showformat '${Package} ${Version}' "$package")
		[ "$offered" = "linux-source-$series $version" ] ||
			die "$package is $offered, but the kernel was built from linux-source-$series $version"
	fi
	kernel_source "$series" "$version" "$package"
}

# apply PATCH FILE...: every rule must match.
apply()
{
	local matched rule

	spatch --timeout 120 --no-includes --in-place --no-show-diff --show-trying --show-transinfo \
		--sp-file "$1" "${@:2}" &>spatch.log || die "spatch failed on ${1##*/}: $(tail spatch.log)"
	matched=$(awk '/^[a-z_0-9]+ = *$/ { rule = $1 } /transformation info returned/ { print rule }' spatch.log)
	while read -r rule; do
		grep -qx "$rule" <<<"$matched" || die "rule '$rule' of ${1##*/} matches nothing in $source"
	done < <(grep -oP '^@\K\w+' "$1")
	rm spatch.log
}

check_nothing_left()
{
	local file left

	left=$(for file in cma/cma*.[ch] ipoib/*.[ch]; do
		perl -0pe 's|/\*.*?\*/|$& =~ tr/\n//cdr|gse' "$file" | grep -HnP --label "$file" "$FABRIC_TEST" || true
	done | grep -vEf <(grep -v -e '^#' -e '^$' "$ulp/allowed-checks")) || true
	[ -z "$left" ] || die "these still ask which fabric a port is:"$'\n'"$left"
}

convert()
{
	say "Converting IPoIB and the RDMA CM"
	mkdir cma ipoib
	cp "${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" cma
	cp "$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} ipoib

	# No header is patched, so every structure keeps its layout.
	cat "$ulp"/cma/{checks,default,selection}.cocci >cma.cocci
	apply cma.cocci cma/cma{,_configfs}.c
	apply "$ulp/ipoib/ipoib.cocci" ipoib/ipoib_{main,cm}.c
	rm cma.cocci
	check_nothing_left
}

[ -e "${1-}/include/generated/utsrelease.h" ] || [ -e "${1-}/drivers/infiniband/core/cma.c" ] ||
	die "'${1-}' is not a kernel's build directory or source tree"
kdir=$(realpath "$1")
package=${2:+$(realpath "$2")}
source=$(find_source)

key=$(cat "$0" "$ulp/allowed-checks" "$ulp"/*/*.cocci "$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} \
	"${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" | sha256sum | cut -c-16)
once "$cache/converted-$key" convert
echo "$cache/converted-$key"
