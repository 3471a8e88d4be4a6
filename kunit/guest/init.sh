# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # guest.sh sets $command and $directory
# The guest's process 1: run the job, scan for leaks, and only then give a verdict.

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LC_ALL=C.UTF-8
gcov=/sys/kernel/debug/gcov
kmemleak=/sys/kernel/debug/kmemleak

run_job()
{
	if [ ${#command[@]} = 0 ]; then
		setsid -cw bash --norc -i <>/dev/ttyS1 >&0 2>&0
		return 0
	fi

	local status printer

	stty -F /dev/ttyS1 raw
	mkfifo /run/guest/output
	cat /run/guest/output >/dev/ttyS1 &
	printer=$!
	# Run in place where possible, so that the script finds its neighbours.
	cmp -s "${command[0]}" /run/guest/script || command[0]=/run/guest/script
	setsid -w bash "${command[@]}" </dev/null &>/run/guest/output
	status=$?

	# What the script left running holds the pipe open.  This spares our session.
	killall5 -9
	wait $printer
	return $status
}

# kmemleak reports an object that is 5 s old and unchanged since the last scan.
has_leaks()
{
	[ -e $kmemleak ] || return 1
	sleep 5 &
	echo scan >$kmemleak || return 0
	wait $!
	echo scan >$kmemleak || return 0
	# A list that changes during a scan can hide an object from that one scan.
	[ -z "$(head -n 1 $kmemleak)" ] || echo scan >$kmemleak || return 0
	head -n 200 $kmemleak >/run/guest/leaks
	cat /run/guest/leaks >/dev/console
	[ -s /run/guest/leaks ]
}

modprobe ipv6
cd "$directory" 2>/dev/null || true
run_job
status=$?
if [ -d $gcov ] && mountpoint -q /run/out; then
	(cd "$(find $gcov -type d -path '*/infiniband/caps')" &&
	 find . -name '*.gcda' -exec cp --parents -t /run/out {} +)
fi
if [ $status != 0 ]; then
	verdict="the script failed with status $status"
elif has_leaks; then
	verdict="the guest did not pass its leak scan"
else
	verdict=pass
fi

# Closing a serial port waits for its output to drain.
echo "$verdict" >/dev/ttyS2
busybox reboot -f
