#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# netlink-spec.sh [-w]: the uAPI header and the policies are what the kernel's
# ynl-gen makes of the spec.  With -w, write them.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

source=$("$top/scripts/kernel.sh" source-6.12)
spec=Documentation/netlink/specs/rdma_caps.yaml
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

# ynl-gen finds the top of the tree by MAINTAINERS, and the schema beside the spec.
install -D "$top/$spec" "$tree/$spec"
cp "$source/Documentation/netlink/genetlink.yaml" "$tree/Documentation/netlink"
touch "$tree/MAINTAINERS"

status=0
while read -r mode part file; do
	made=$tree/${file##*/}
	/usr/bin/python3 -B "$source/tools/net/ynl/ynl-gen-c.py" --spec "$tree/$spec" \
		--mode "$mode" "$part" -o "$made"
	[ "${1-}" != -w ] || cat "$made" >"$top/$file"
	diff -u "$top/$file" "$made" || status=1
done <<'END'
uapi --header include/uapi/rdma/rdma_caps_netlink.h
kernel --header drivers/infiniband/caps/netlink/gen.h
kernel --source drivers/infiniband/caps/netlink/gen.c
END
[ $status = 0 ] || die "the code and $spec differ: edit the spec, then run $0 -w"
