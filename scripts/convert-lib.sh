# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Finding a kernel's own source, and applying semantic patches to it.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "${BASH_SOURCE[0]}")/debian-kernel.sh"

ulp=$top/drivers/infiniband/ulp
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

# use_kernel KDIR [SOURCE.deb]: set $source.
use_kernel()
{
	[ -e "${1-}/include/generated/utsrelease.h" ] ||
		[ -e "${1-}/drivers/infiniband/core/cma.c" ] ||
		die "'${1-}' is not a kernel's build directory or source tree"
	kdir=$(realpath "$1")
	package=${2:+$(realpath "$2")}
	source=$(find_source)
}

# manifest NAME KEYWORD: the rest of each such line of a ULP's manifest.
manifest()
{
	sed -n "s/^$2\t//p" "$ulp/$1/manifest"
}
