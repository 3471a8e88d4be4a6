# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Counting the rows of "make bench", which scripts/bench.sh lays out and judges.
# Source it after lib.sh.  A FIGURE is three quartiles: "LOWER MEDIAN UPPER".

# table TITLE [LEFT RIGHT]: start a table.  Without the two headings, rows have one figure.
table()
{
	printf 'table\t%s\t%s\t%s\n' "$1" "${2-}" "${3-}"
}

# row TITLE FIGURE [FIGURE [TARGET]]: TARGET bounds the first figure over the second,
# as ">=2" or "<=1", or the second alone, as "ours<=2".
row()
{
	printf 'row\t%s\t%s\t%s\t%s\n' "$1" "$2" "${3-}" "${4-}"
}

# pair TITLE NAME [TARGET]: the row of a bench_pair().
pair()
{
	row "$1" "${count[$2.mainline]}" "${count[$2.ours]}" "${3-}"
}

# read_counts: what has been logged since the last call goes into $count, by name.
declare -gA count
read_counts()
{
	local tag name value

	while read -r tag name value; do
		[ "$tag" != bench: ] || count[$name]=$value
	done <<<"$(dmesg -ct)"
}

# measure MODULE [PARAMETER]...: run a benchmark module.
measure()
{
	modprobe "$@"
	rmmod "$1"
	read_counts
}

# add_bench_port: rxe0 on eth0, as 192.0.2.1 and 2001:db8::1, with host 2 as a known neighbour.
add_bench_port()
{
	put /proc/sys/net/ipv6/conf/default/accept_dad 0
	put /proc/sys/net/ipv6/conf/default/router_solicitations 0
	# A netdev without a speed would make each query of the port log a warning.
	ip -batch - <<-END
		link add eth0 up type veth peer name peer0
		link set peer0 up
		address add 192.0.2.1/24 dev eth0
		address add 2001:db8::1/64 dev eth0
		neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev eth0
		neighbour add 2001:db8::2 lladdr 02:00:00:00:00:02 dev eth0
	END
	add_soft_device rxe rxe0 eth0
}

# remove_bench_port: ib_uverbs goes too, since scale_bench would count its work as ours.
remove_bench_port()
{
	rdma link delete rxe0
	ip link delete eth0
	rmmod rdma_rxe ib_uverbs
}

# settle: let ib_core finish with new addresses.  An idle guest's clock leaps, so this is quick.
settle()
{
	sleep 5
}

# Growth is linear if, with ten times as many, each costs at most a quarter more.
# shellcheck disable=SC2034 # for the scripts
LINEAR='>=0.8'

# each FIGURE FIGURE COUNT: what each of COUNT more things adds, from the first to the second.
each()
{
	local lower median upper base_lower base base_upper

	read -r base_lower base base_upper <<<"$1"
	read -r lower median upper <<<"$2"
	echo $(((lower - base_upper) / $3)) $(((median - base) / $3)) $(((upper - base_lower) / $3))
}

# make_root PROGRAM...: programs run from memory, as the host's files would cost more than they do.
make_root()
{
	local programs directory

	mapfile -t programs < <(type -P count-run "$@")
	programs+=(/usr/lib/*/libibverbs/*.so)
	{
		printf '%s\n' "${programs[@]}" /etc/ld.so.cache /etc/libibverbs.d/*
		ldd "${programs[@]}" | grep -oP '\s\K/\S+'
	} | sort -u >/run/files
	for directory in dev proc sys; do
		mkdir -p /run/root/$directory
		mountpoint -q /run/root/$directory || mount --rbind /$directory /run/root/$directory
	done
	xargs cp -L --parents -t /run/root </run/files
}

# count_run PROGRAM ARGUMENT...: its figure, from exec to exit.
count_run()
{
	chroot /run/root count-run "$(type -P "$1")" "${@:2}"
}
