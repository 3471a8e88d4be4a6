#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual builds, covers every export, and each page's C examples compile.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

cd "$top"
scripts/manual.sh

# What is exported for the inlines alone is no interface.
while read -r symbol; do
	grep -q "id=\"c.$symbol\"" build/manual/html/api.html || die "api.rst lacks $symbol"
done < <(grep -rhoP --include='*.c' '^EXPORT_SYMBOL_GPL\(\K\w+' drivers | grep -vE '^(__|rdma_caps_records$)')

work=$top/build/manual/examples
rm -rf "$work"
mkdir -p "$work"
echo "ccflags-y := -I$top/include -Werror -Wno-unused-function -Wno-unused-variable" >"$work/Kbuild"
objects=()
while read -r page; do
	name=$(basename "$page" .rst)
	{
		printf '#include <%s>\n' linux/module.h rdma/ib_cache.h
		(cd include && printf '#include <%s>\n' rdma/*.h | grep -v cap_list)
		awk '/^\.\. code-block:: c$/ { c = 1; next } /^[^ \t]/ { c = 0 } c' "$page"
	} >"$work/$name.c"
	objects+=("$name.o")
done < <(grep -lx '.. code-block:: c' Documentation/*.rst)
echo "obj-m := ${objects[*]}" >>"$work/Kbuild"
make -s -C "$(scripts/kernel.sh stock-6.12)/build" M="$work" -j "$(nproc)" "${objects[@]}"
