#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# convert.sh KDIR [SOURCE.deb]: convert the IPoIB and RDMA CM sources of exactly
# that kernel, in the cache, and print their directory.  KDIR may be a source tree.
#
# A kernel built from source has them.  For one of Debian's, they come from the
# linux-source package of the same version: through apt, or as SOURCE.deb.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "$0")/debian-kernel.sh"

core=$top/drivers/infiniband/core
ulp=$top/drivers/infiniband/ulp
CMA_FILES=(cma.c cma_configfs.c cma_trace.c cma_priv.h cma_trace.h core_priv.h mad_priv.h restrack.h)
FABRIC_TEST='\b(rdma_(protocol_(ib|roce\w*|iwarp|raw_packet|usnic)|cap_\w+|ib_or_roce|is_grh_required)'
FABRIC_TEST+='|rdma_(port_get_link_layer|node_get_transport)|roce_gid_type_mask_support) *\('
FABRIC_TEST+='|(->|\.)(node_type|driver_id|core_cap_flags)\b|\btransport *[!=]='
LOOK_UP='\brdma_(port|device)_caps\b'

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

# count_sites LOG: "RULE COUNT" for each rule that matched.  spatch lists each part
# of a rule once for each site, but several parts may read alike.
count_sites()
{
	awk '/^[a-z_0-9]+ = *$/ { rule = $1 }
	     /with rule_elem:/ { parts[rule SUBSEP $0]++ }
	     END {
		for (part in parts) {
			split(part, key, SUBSEP)
			if (!(key[1] in sites) || parts[part] < sites[key[1]])
				sites[key[1]] = parts[part]
		}
		for (rule in sites)
			print rule, sites[rule]
	     }' "$1"
}

# apply PATCH FILE...: each rule must change as many sites as the line above it says.
# "// Sites: 4 +NAME" means four, and one more in a kernel whose files have that name.
apply()
{
	local rule count names name wrong=
	local -A sites

	spatch --timeout 120 --no-includes --in-place --no-show-diff --show-trying --show-transinfo \
		--max-width 100 --sp-file "$1" "${@:2}" &>spatch.log ||
		die "spatch failed on ${1##*/}: $(tail spatch.log)"
	while read -r rule count; do
		sites[$rule]=$count
	done < <(count_sites spatch.log)

	while read -r rule count names; do
		[ -n "$count" ] || die "rule '$rule' of ${1##*/} has no '// Sites:' line"
		for name in $names; do
			! grep -qw "${name#+}" "${@:2}" || count=$((count + 1))
		done
		[ "${sites[$rule]-0}" = "$count" ] ||
			wrong+=$'\n'"rule '$rule' matches ${sites[$rule]-0} sites, not $count"
	done < <(awk -F '[@ ]' '/^@[a-z]/ { print $2, count } { count = sub(/^.. Sites: /, "") ? $0 : "" }' "$1")
	[ -z "$wrong" ] || die "${1##*/} does not fit $source:$wrong"
	rm spatch.log
}

# find_left REGEX FILE...: the lines of code that match, but for the allowed ones.
find_left()
{
	local file

	for file in "${@:2}"; do
		perl -0pe 's|/\*.*?\*/|$& =~ tr/\n//cdr|gse' "$file" | grep -HnP --label "$file" "$1" || true
	done | grep -vEf <(grep -v -e '^#' -e '^$' "$ulp/allowed-checks") || true
}

check_no_look_up()
{
	local left

	left=$(find_left "$LOOK_UP" "$@")
	[ -z "$left" ] || die "these look a record up, where it is kept beside the port:"$'\n'"$left"
}

check_nothing_left()
{
	local left

	left=$(find_left "$FABRIC_TEST" cma/cma*.[ch] ipoib/*.[ch])
	[ -z "$left" ] || die "these still ask which fabric a port is:"$'\n'"$left"
	check_no_look_up cma/cma*.[ch] ipoib/*.[ch]
}

convert()
{
	say "Converting IPoIB and the RDMA CM"
	mkdir cma ipoib
	cp "${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" cma
	cp "$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} ipoib

	# No header is patched, so every structure keeps its layout.
	cat "$core"/{checks,default,selection,fallback,records}.cocci >cma.cocci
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
check_no_look_up {"$core","$ulp"/ipoib}/*.[ch]

key=$(cat "$0" "$ulp/allowed-checks" {"$core","$ulp"/ipoib}/*.cocci \
	"$source"/drivers/infiniband/ulp/ipoib/{Makefile,*.[ch]} \
	"${CMA_FILES[@]/#/$source/drivers/infiniband/core/}" | sha256sum | cut -c-16)
once "$cache/converted-$key" convert
echo "$cache/converted-$key"
