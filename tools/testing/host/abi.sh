#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What consumers compile in must not change unless RDMA_CAPS_ABI does.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

RECORDED='RDMA_CAPS_4 2e699c93c00b919f'

name=$(grep -oP '^#define RDMA_CAPS_ABI\s+\K\w+' "$top/include/rdma/rdma_caps.h")
# Each type's definition and each constant, in any order and without comments.
sum=$(perl -0777 -ne 's|/\*.*?\*/||gs; s/\\\n//g;
	print s/\s+/ /gr, "\n" for /^(?:struct|union|enum) [\w ]*\{.*?^\};|^#define \w+[ \t][^\n]*/gms' \
	"$top"/include/rdma/*.h | sort | sha256sum | cut -c-16)

[ "$name $sum" = "$RECORDED" ] || die "the public types or constants are now '$name $sum'." \
	"If one that was released has changed, raise RDMA_CAPS_ABI. Then record both here."
