#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each layer of rdma_caps.ko includes only its own headers and those of lower layers,
# and has a DOC: block that the manual shows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

declare -A LEVEL=([rules]=0 [.]=1 [route]=2 [verbs]=3 [netlink]=4)

# find_faults DIR: print each include that leads upwards, or out of the layers.
find_faults()
(
	cd "$1"
	while IFS=: read -r file name; do
		from=$(dirname "${file#./}")
		to=$(dirname "$(realpath -m --relative-to=. "$from/$name")")
		[ "${LEVEL[$to]-9}" -le "${LEVEL[$from]--1}" ] || echo "${file#./} includes $name"
	done < <(grep -rHoP --include='*.[ch]' '^\s*#\s*include\s*("|<(?=\.))\K[^">]+' . | sort)
)

caps=$top/drivers/infiniband/caps
faults=$(find_faults "$caps")
[ -z "$faults" ] || die "a layer may include only downwards: $faults"

for layer in "${!LEVEL[@]}"; do
	header=$(cd "$top" && realpath --relative-to=. "$(grep -l '^ \* DOC: ' "$caps/$layer"/*.h)")
	grep -qx ".. kernel-doc:: $header" "$top/Documentation/architecture.rst" ||
		die "architecture.rst does not show $header"
done

planted=$(mktemp -d)
trap 'rm -rf "$planted"' EXIT
cp -r "$caps"/. "$planted"
echo '#include "route/route.h"' >>"$planted/default.c"
echo '#include "../caps.h"' >>"$planted/rules/names.c"
[ "$(find_faults "$planted")" = $'default.c includes route/route.h\nrules/names.c includes ../caps.h' ] ||
	die "the check missed an include that was planted"
