#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [data|mended|needs|cost]...: the tests of the converted in-tree ULPs, or those
# named.  Documentation/in-tree-ulps.rst says what each shows.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"
# shellcheck source=scripts/jobs.sh
. "$top/scripts/jobs.sh"

# Debian's kernel is many times faster, but lacks these two.
ON_STOCK=(nvme nfs iser srp rds smc 9p)
ON_DEBUG=(rtrs smb)
SLOW_SIDES=(smb\ {cifs,ksmbd} rtrs\ rtrs-{client,server})
logs=$top/build/ulp-logs

# run_guest LOG KERNEL SCRIPT [ARG]...: one that checks nothing fails.  A stock module's last
# trial ends the guest early, with its result or with a fault that the kernel reports.
run_guest()
{
	"$top/scripts/guest.sh" -n -c 1 -m 2048 -t 3600 -k "$2" "${options[@]}" -l "$1.console" \
		"$top/tools/testing/ulps/$3.sh" "${@:4}" ||
		[[ $(<"$1.out") =~ 'stock: tried '.*('stock: fails '|'the kernel reported a fault') ]] || return
	grep -aq '^ok ' "$1.out"
}

# run KERNEL SCRIPT [ARG]...: in a guest with $options.
run()
{
	local title="${*:2} on $1" log

	log=$logs/${title// /-}
	in_background judge "$title" "$log.out" run_guest "$log" "$@"
}

# run_counted KERNEL NAME...
run_counted()
{
	local counts=$logs/counts.$1

	mkdir "$counts"
	options=(-o "$counts" -p "${top//,/,,}/build/tool/count-code.so,counts=${counts//,/,,}/counts")
	run "$1" cost "${@:2}"
}

[ $# != 0 ] || set -- data mended cost needs
for part; do
	[[ $part =~ ^(data|mended|needs|cost)$ ]] || die "'$part' is not one of data, mended, needs and cost"
done
rm -rf "$logs"
mkdir -p "$logs"
for kernel in ulps-6.12 ulps-7.3 stock-6.12; do
	"$top/scripts/build-ulps.sh" $kernel
done

say "Testing; the logs are in build/ulp-logs"
for part; do
	options=()
	case $part in
	data)
		run ulps-6.12 data rxe
		run ulps-6.12 data ib
		run ulps-7.3 data rxe
		run stock-6.12 data roce "${ON_STOCK[@]}"
		options=(-a thread_backlog_napi)
		run ulps-6.12 data siw
		;;
	mended)
		run ulps-6.12 mended
		run ulps-7.3 mended-smb
		run stock-6.12 mended-9p
		;;
	needs)
		while read -ra words; do
			if [[ " ${ON_DEBUG[*]} " = *" ${words[0]} "* ]]; then
				run ulps-6.12 needs "${words[@]}"
			else
				# There, most of a failing trial is waiting.
				JOBS=$((${JOBS:-$(nproc)} * 2)) run stock-6.12 needs "${words[@]}"
			fi
		done < <(printf '%s\n' "${SLOW_SIDES[@]}" "${ON_STOCK[@]}" && grep '^[a-z]' "$top/tools/testing/ulps/fatal")
		;;
	cost)
		make -s -C "$top" build/tool/count-code.so
		run_counted ulps-6.12 "${ON_DEBUG[@]}"
		run_counted stock-6.12 "${ON_STOCK[@]}"
		;;
	esac
done
wait
grep -sah '^# .*: stock ' "$logs"/cost-*.out || true
sum_up "$logs"
