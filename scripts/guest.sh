#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh [OPTION]... [SCRIPT [ARG]...]: run a bash script, or a root shell, in
# a QEMU guest that has the project's modules and no network.  It passes only if
# the guest says so at the end and its kernel has reported nothing.
#
#   -k KERNEL    a name that kernel.sh knows (default stock-6.12)
#   -a ARGUMENT  one more for the kernel's command line, such as ipv6.disable=1
#   -M DIR       build the module there too, for modprobe to find
#   -n           do not build first
#   -c COUNT     CPUs (default 2)
#   -i           count instructions: one CPU, on which each takes a nanosecond
#   -p PLUGIN    one of QEMU's, with its arguments
#   -t SECONDS   time limit for a script (default 1800)
#   -m MIB       memory (default 1024)
#   -o DIR       let the guest write to DIR, as /run/out
#   -l FILE      keep the kernel's log there

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

KERNEL_REPORT='WARNING:|BUG[: ]|Oops|UBSAN:|Kernel panic|INFO: (task|rcu|trying)|Call Trace:|unreferenced object'

name=stock-6.12 build=yes limit=1800 memory=1024 log=
cpus=2 counting=() plugins=() shares=() arguments=() own=()
tsc_khz=$(host_tsc_khz)

while getopts k:a:M:nc:ip:t:m:o:l: option; do
	case $option in
	k) name=$OPTARG ;;
	a) arguments+=("$OPTARG") ;;
	M) own+=("$OPTARG") ;;
	n) build= ;;
	c) cpus=$OPTARG ;;
	i) cpus=1 tsc_khz=1000000 counting=(-icount 'shift=0,sleep=off') ;;
	p) plugins+=(-plugin "$OPTARG") ;;
	t) limit=$OPTARG ;;
	m) memory=$OPTARG ;;
	o) shares=(-virtfs "local,path=${OPTARG//,/,,},mount_tag=out,security_model=none") ;;
	l) log=$OPTARG ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
[ $# = 0 ] || [ -r "$1" ] || die "cannot read the script '$1'"

[ -z "$build" ] || "$top/scripts/build.sh" "$name"
out=$top/build/$name
run=$(mktemp -d "$out/guest.XXXXXX")
trap 'rm -rf "$run"' EXIT
log=${log:-$out/console.log}
root=$out/root

# In a root of this guest's own, so that no other finds them.
add_own_modules()
{
	local release dir

	release=$(kernel_release "$out/kernel/build")
	root=$run/root
	cp -al "$out/root" "$root"
	for dir in "${own[@]}"; do
		"$top/scripts/build-module.sh" "$name" "$dir" "$root/usr/lib/modules/$release/updates"
	done
	depmod -C /dev/null -b "$root/usr" "$release"
}

make_initramfs()
{
	local release modules

	release=$(kernel_release "$out/kernel/build")
	mkdir -p "$run"/initramfs/{bin,modules}
	cp /bin/busybox "$run/initramfs/bin"
	cp "$top/kunit/guest/initramfs-init.sh" "$run/initramfs/init"
	modules=$(modprobe -C /dev/null -d "$out/root/usr" -S "$release" -aD \
		virtio_pci 9pnet_virtio 9p overlay configfs |
		sed -n 's/^insmod \(.*\) $/\1/p' | awk '!seen[$0]++')
	[ -z "$modules" ] || xargs -d '\n' cp -t "$run/initramfs/modules" <<<"$modules"
	awk -F/ '{ print $NF }' <<<"$modules" >"$run/initramfs/modules/order"

	# The guest gets a copy, so the script may be a pipe or live under /run.
	[ $# = 0 ] || cat -- "$1" >"$run/initramfs/script"
	{
		printf 'export TOP=%q KERNEL=%q STRESS=%q SEED=%q TERM=%q\n' \
			"$top" "$name" "${STRESS-}" "${SEED:-1}" "${TERM:-dumb}"
		printf 'directory=%q\n' "$PWD"
		printf 'command=(%s)\n' "${*@Q}"
	} >"$run/initramfs/job"
	(cd "$run/initramfs" && find . | cpio --quiet -o -H newc -R 0:0) >"$run/initramfs.cpio"
}

# Print the kernel's first report, if any.  A data race counts if either access is made
# by a module with the project's code in it, unless a test has planted it.
first_fault()
{
	grep -aE -m1 -B2 -A70 "$KERNEL_REPORT" <(perl -0777 -pe 's{^[^\n]*BUG: KCSAN:.*?Reported by Kernel Concurrency}{
		my $race = $&;
		$race =~ /(?:read|write)[^\n]* of \d+ bytes [^\n]*\n[^\n]*\[(?:rdma_(?:caps|sim|echo|cm)|lookup_storm)\]/ &&
			$race !~ /BUG: KCSAN:[^\n]*planted_race/ ? $race : ""
	}gmse' "$log")
}

# stop_on_fault PID: a guest that has reported a fault may hang next.
stop_on_fault()
{
	until first_fault; do
		sleep 5
	done
	sleep 5
	kill "$1"
}

[ ${#own[@]} = 0 ] || add_own_modules
make_initramfs "$@"

arguments+=(no_timer_check tsc=reliable "tsc_early_khz=${tsc_khz:-0}" rcupdate.rcu_expedited=1
	rcupdate.rcu_cpu_stall_timeout=120)
# QEMU translates a library anew at each address that it is mapped at.
arguments+=(norandmaps)
# Under KASAN these 512 unused devices would take a quarter of the boot.
arguments+=(pty.legacy_count=0)

# Debug kernels stall under emulated ACPI; without it, a reboot ends the guest.
qemu=(qemu-system-x86_64 -nodefaults -no-user-config -display none -nic none -no-reboot
	-accel tcg -cpu 'qemu64,+rdrand' -smp "$cpus,sockets=$cpus" "${counting[@]}" -m "$memory"
	-kernel "$out/kernel/vmlinuz" -initrd "$run/initramfs.cpio"
	-append "console=ttyS0 loglevel=7 acpi=off reboot=t panic=-1 oops=panic log_buf_len=4M ${arguments[*]}"
	-virtfs 'local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap'
	-virtfs "local,path=${root//,/,,},mount_tag=stage,security_model=none,readonly=on"
	"${shares[@]}" "${plugins[@]}"
	-serial "file:$log" -chardev "stdio,id=user,signal=$([ $# = 0 ] && echo off || echo on)"
	-serial chardev:user -serial "file:$run/verdict")

status=0
if [ $# = 0 ]; then
	"${qemu[@]}" || status=$?
else
	: >"$log"
	timeout --foreground "$limit" "${qemu[@]}" </dev/null 2> >(grep -v 'no active timers' >&2) &
	guest=$!
	stop_on_fault $guest &>/dev/null &
	trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$run"' EXIT
	wait $guest || status=$?
fi

if first_fault >&2; then
	die "the kernel reported a fault; its log is $log"
fi
[ $status != 124 ] || die "the guest did not finish in $limit seconds; its log is $log"
[ $status = 0 ] || die "QEMU failed with status $status"
verdict=$(tr -d '\r' <"$run/verdict")
[ "$verdict" = pass ] || die "${verdict:-the guest ended without a result}; its log is $log"
"$top/scripts/kunit-results.sh" "$log" || die "a KUnit case failed; the kernel's log is $log"
