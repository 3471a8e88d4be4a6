#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [clang | i386 | s390x | built-in]...: those builds, or all, without a warning.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

here=$top/tools/testing/portability
source=$("$top/scripts/kernel.sh" source-6.12)

# kbuild ARG...: with the target's options.
kbuild()
{
	timeout 3600 make -s -j "$(nproc)" "${options[@]}" "$@"
}

# configure TREE BUILD CONFIG
configure()
{
	kbuild -C "$1" O="$2" tinyconfig >/dev/null
	cat "$here"/{rdma,"$3"}.config >>"$2/.config"
	echo "CONFIG_64BIT=$wide" >>"$2/.config"
	kbuild -C "$2" olddefconfig &>/dev/null
	! grep -h '=y$' "$here"/{rdma,"$3"}.config | grep -vxFf "$2/.config" ||
		die "the kernel did not take these options"
}

prepare()
{
	say "Preparing headers for $target"
	configure "$source" "$PWD" modules
	kbuild modules_prepare
}

# check_log FILE: the tree has no Module.symvers, so every import is undefined.
check_log()
{
	! grep -vE 'modpost: (".*" \[.*\] undefined!|suppressed [0-9]+ unres)|Module.symvers is missing' "$1" |
		grep -iE -A6 '(warning|error):' || die "the build for $target is not clean"
}

# as_modules CC SETTING: the kernel's configuration must have that line.
as_modules()
{
	local kdir module work=$top/build/portability/$target

	kdir=$cache/$target-${source##*/source-}-$(cat "$here"/{rdma,modules}.config | sha256sum | cut -c-8)
	once "$kdir" prepare
	grep -qx "$2" "$kdir/.config" || die "$kdir lacks $2"

	# A warning shows only when its file is compiled.
	rm -rf "$work"
	link_sources "$work"
	link_converted "$work" "$("$top/scripts/convert.sh" "$kdir")"
	kbuild -C "$kdir" M="$work" W=1 KBUILD_MODPOST_WARN=1 RDMA_CAPS_CONVERTED=m \
		CONFIG_INFINIBAND_IPOIB=m CONFIG_RDMA_ECHO=m modules &>"$work.log" ||
		die "the build for $target failed: $(tail -n 40 "$work.log")"
	check_log "$work.log"
	for module in rdma_{caps,sim,echo,cm} ib_ipoib; do
		[ -n "$(find "$work" -name "$module.ko")" ] || die "$module was not built for $target"
	done
	! find "$work" -name '*.ko' -exec llvm-nm -Au {} + | grep -E '__u?(div|mod|divmod)di[34]' ||
		die "a 32-bit kernel cannot divide 64-bit numbers"
	make -s -C "$top" check-tool CC="$1"
}

boot()
{
	local initramfs=$1/initramfs log=$top/build/portability/console.log

	install -D /bin/busybox "$initramfs/bin/busybox"
	install "$here/init.sh" "$initramfs/init"
	(cd "$initramfs" && find . | cpio --quiet -o -H newc -R 0:0) >"$initramfs.cpio"
	timeout --foreground 600 qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none \
		-no-reboot -accel tcg -m 256 -serial "file:$log" \
		-kernel "$1/build/arch/x86/boot/bzImage" -initrd "$initramfs.cpio" \
		-append 'console=ttyS0 no_timer_check reboot=t panic=-1 oops=panic panic_on_warn=1
			 initcall_debug ignore_loglevel rdma_sim.pair=ib' </dev/null

	diff -u - <(grep -aoP 'initcall \K(ib_core|rdma_caps|cma|ipoib)_init(?=\S* returned 0)|found: [^\r]*' "$log") \
		<<-END || die "the built-in kernel did not start as it should; its log is $log"
		ib_core_init
		rdma_caps_init
		cma_init
		ipoib_init
		found: protocols ib
		found: the converted RDMA CM
		found: the RDMA CM on sim0
		found: IPoIB
	END
}

# The objects stay in the cache, so later runs compile only the project's files.
built_in()
{
	local work=$cache/built-in-${source##*/source-} log=$top/build/portability/built-in.log

	mkdir -p "$work"
	exec 9>"$work.lock"
	flock 9
	rm -rf "$work/linux"
	cp -rs "$source" "$work/linux"
	"$top/scripts/packaging/copy-into-kernel.sh" -c "$work/linux"
	configure "$work/linux" "$work/build" built-in
	say "Building a small kernel: in about five minutes, the first time"
	timeout 3600 nice make -s -j "$(nproc)" -C "$work/build" bzImage &>"$log" ||
		die "the build failed: $(tail -n 40 "$log")"
	check_log "$log"
	boot "$work"
}

build()
{
	options=() wide=y
	case $target in
	clang)
		options=(LLVM=1)
		as_modules clang CONFIG_CC_IS_CLANG=y
		;;
	i386)
		options=(ARCH=i386 CROSS_COMPILE=i686-linux-gnu-) wide=n
		as_modules i686-linux-gnu-gcc CONFIG_X86_32=y
		;;
	s390x)
		options=(ARCH=s390 CROSS_COMPILE=s390x-linux-gnu-)
		as_modules s390x-linux-gnu-gcc CONFIG_CPU_BIG_ENDIAN=y
		;;
	built-in) built_in ;;
	*) die "no build is called '$target'" ;;
	esac
}

[ $# != 0 ] || set -- clang i386 s390x built-in
mkdir -p "$top/build/portability"
failed=0
for target; do
	# In the background, where "set -e" holds though the status is tested.
	build &
	if wait $!; then
		echo "ok - $target"
	else
		echo "not ok - $target"
		failed=$((failed + 1))
	fi
done
echo "$(($# - failed)) passed, $failed failed"
[ $failed = 0 ]
