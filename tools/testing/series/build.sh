#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# build.sh KERNEL: rebuild that kernel with the series, for "guest.sh -n -k series-KERNEL".
#
# It works on a copy.  Kbuild remembers paths, so in a mount namespace the copies
# stand where the originals do, and make rebuilds only what the series changes.

# shellcheck source=tools/testing/series/lib.sh
. "$(dirname "$0")/lib.sh"

stock=$("$top/scripts/kernel.sh" "${1-}")
kernel=$series/${stock##*/}
tree=$kernel/linux
release=$(kernel_release "$stock/build")
out=$top/build/series-$1
modules=$out/root/usr/lib/modules/$release

copy_build()
{
	cp -a "$stock/build" .
	echo CONFIG_INFINIBAND_CAPS_KUNIT_TEST=m >>build/.config
}

# render FILE: the template is on standard input.
render()
{
	mkdir -p "${1%/*}"
	perl "$top/series/edit.pl" write "$1"
}

# statements: each driver's query_protocol(), and a table of them by driver.
statements()
{
	local file function rows=

	while IFS=: read -r file function; do
		echo "@take $file $function"
		rows+="[$(grep -m1 -oP '\.driver_id = \K\w+' "$file")] = $function,"$'\n'
	done < <(grep -rHoP --include='*.c' '\.query_protocol = \K\w+' "$tree"/drivers/infiniband/{hw,sw})
	echo "static typeof(rxe_query_protocol) *const statements[32] = {"$'\n'"$rows};"
}

gather_test_modules()
{
	local here=$top/tools/testing/series/modules

	mkdir "$1"
	cp -r "$here/Kbuild" "$top"/{compat,kunit/{fixtures,suites},drivers/infiniband/sw/sim} \
		"$top"/tools/testing/bench/{bench.h,caps_bench.c} "$1"
	render "$1/rdma/rdma_caps_provider.h" <"$here/rdma_caps_provider.h.in"
	render "$1/drivers_test.c" <"$here/drivers_test.c.in"
	render "$1/cm_needs_test.c" <"$here/cm_needs_test.c.in"
	statements | render "$1/statements.h"
	# No driver in the kernel states a limit for LSO, so the series has none.
	perl -0pi -e 's/\tif \(attr->verbs & RDMA_CAP_LSO\)\n(\t\t.*\n)+// && s/\tint protocol;\n//
		or die "$ARGV states no limit\n"' "$1/sim/personality.c"
}

# The stock RDMA CM and IPoIB, with the layout that this ib_core expects of an id.
gather_stock_modules()
{
	local core=drivers/infiniband/core

	mkdir "$1"
	cp -r "$source"/drivers/infiniband/ulp/ipoib "$source/$core"/cma{,_configfs,_trace}.c \
		"$tree/$core"/*.h "$1"
	sed -i '/struct rdma_id_private {/,/^};/s/^};/u8 restricted_node_type;\n&/' "$1/cma_priv.h"
	render "$1/removed.h" <<-END
		int rdma_restrict_node_type(struct rdma_cm_id *id, u8 node_type);
		@take $source/include/rdma/ib_verbs.h rdma_cap_af_ib
		@take $source/include/rdma/ib_verbs.h rdma_cap_iw_cm
	END
	sed -i 's/^#include "cma_priv.h"/&\n#include "removed.h"/' "$1/cma.c"
	# shellcheck disable=SC2016 # make expands it
	printf '%s\n' 'obj-m := rdma_cm.o ipoib/' 'rdma_cm-y := cma.o cma_configfs.o cma_trace.o' \
		'ccflags-y := -I$(src)' >"$1/Kbuild"
}

# gather NAME: into $out/NAME, where a file whose text is the same keeps its time.
gather()
{
	local file

	rm -rf "$out/new"
	"gather_$1" "$out/new"
	while read -r file; do
		install -C -D -m 644 "$out/new/$file" "$out/$1/$file"
	done < <(cd "$out/new" && find . -type f ! -name '*.o' ! -name '.*')
	rm -r "$out/new"
}

build_in_place()
{
	local make=(make -s -k -C "$stock/build" -j "$(nproc)")

	mount --bind "$tree" "$source"
	mount --bind "$kernel/build" "$stock/build"
	"${make[@]}" olddefconfig
	"${make[@]}" bzImage modules
	"${make[@]}" M="$out/test_modules" modules
	"${make[@]}" M="$out/stock_modules" modules
	"${make[@]}" INSTALL_MOD_PATH="$out/root/usr" DEPMOD=true modules_install
}

lay_out()
{
	local file

	cp "$kernel/build/arch/x86/boot/bzImage" "$kernel/vmlinuz"
	ln -sfn "$kernel" "$out/kernel"
	ln -sfn "$stock" "$out/stock"
	ln -sfn "$kernel/build" "$modules/build"
	mkdir -p "$modules/updates" "$out/ulps/modules"
	find "$modules/kernel" -name '*.ko' -exec ln -f -t "$out/ulps/modules" {} +
	find "$out/test_modules" -name '*.ko' -exec cp -t "$modules/updates" {} +

	# As for the converted modules: modprobe takes ours, and modprobe_stock the others.
	for file in core/rdma_cm.ko ulp/ipoib/ib_ipoib.ko; do
		mv "$modules/kernel/drivers/infiniband/$file" "$modules/updates"
		find "$out/stock_modules" -name "${file##*/}" -exec cp {} "$modules/kernel/drivers/infiniband/$file" \;
	done
	depmod -C /dev/null -b "$out/root/usr" "$release"

	for file in "$cache"/guest-only/*/usr; do
		[ ! -d "$file" ] || cp -rsn "$file" "$out/root"
	done
	make -s -C "$top" guest-programs DESTDIR="$out/root"
	cp "$tree/include/uapi/rdma/rdma_netlink.h" "$out"
}

if [ "${2-}" = in-place ]; then
	build_in_place
	exit
fi

exec 8>"$series/build.lock"
flock 8
say "Building $1 with the series"
once "$kernel" copy_build
make_tree "$tree" "${patches[@]}"
mkdir -p "$out"
gather test_modules
gather stock_modules
unshare --map-root-user --mount "$0" "$1" in-place
lay_out
