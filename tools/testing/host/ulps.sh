#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each in-tree ULP's conversion fits 6.12, the conversion notices what it has left, and
# the manual's table is that of the declarations.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

source=$("$top/scripts/kernel.sh" source-6.12)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for manifest in "$top"/drivers/infiniband/ulp/*/manifest; do
	"$top/scripts/convert-ulp.sh" "$source" "$(basename "${manifest%/*}")" >/dev/null
done

make -s -C "$top" build/tool/ulp-needs.csv
diff -u "$top"/{Documentation,build/tool}/ulp-needs.csv || die "the table is out of date: run make ulp-table"

# refused REGEX FILE CODE: 9p's conversion fails once CODE is added to that file.
refused()
{
	local output

	rm -rf "$work/tree"
	mkdir "$work/tree"
	(cd "$source" && cp -r --parents net/9p drivers/infiniband/core/cma.c "$work/tree")
	printf '%b\n' "$3" >>"$work/tree/net/9p/$2"
	! output=$(XDG_CACHE_HOME=$work "$top/scripts/convert-ulp.sh" "$work/tree" 9p 2>&1) || die "accepted: $3"
	[[ $output =~ $1 ]] || die "wanted /$1/, got: $output"
}

refused 'still ask.*node_type' trans_rdma.c 'int f(struct ib_device *d) { return d->node_type; }'
refused 'still ask.*client.c.*IBK_UD_TSO' client.c \
	'int f(struct ib_device *d) { return d->attrs.kernel_cap_flags & IBK_UD_TSO; }'
refused 'not steered' trans_rdma.c 'void f(struct rdma_cm_id *id)\n{\n\tg(rdma_bind_addr(id, NULL));\n}'
refused 'not checked' client.c 'int f(struct rdma_cm_id *id)\n{\n\treturn rdma_listen(id, 1);\n}'
