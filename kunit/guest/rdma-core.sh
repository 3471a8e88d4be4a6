# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rdma-core's Python tests, which Debian ships with pyverbs; source it after lib.sh.

# rdma_core_tests DEVICE [TEST]...: print their log, whatever the result.
rdma_core_tests()
{
	if [ ! -d /run/tests ]; then
		cp -rL /usr/share/doc/rdma-core/tests /run
		gunzip -r /run/tests
	fi
	modprobe rdma_ucm
	env -C /run /usr/bin/python3 tests/run_tests.py --dev "$1" -v "${@:2}" 2>&1 || true
}

# rdma_core_tally DEVICE: of /run/DEVICE.log.
rdma_core_tally()
{
	awk -v device="$1" '
		/^Ran [0-9]+ tests/ { ran = $2 }
		/^(OK|FAILED)/ {
			for (n = split($0, words, /[(), =]+/); n > 1; n--)
				count[words[n - 1]] = words[n]
		}
		END {
			failed = count["failures"] + count["errors"]
			printf "%s: %d pass, %d skip, %d fail\n", device, ran - failed - count["skipped"],
			       count["skipped"], failed
		}' "/run/$1.log"
}

# add_rxe_for_rdma_core: rxe0, as 192.0.2.1.  The tests look for its netdev under the
# parent device, which rxe does not have.  Other devices are hidden from then on.
add_rxe_for_rdma_core()
{
	local real

	add_quiet_rxe 192.0.2.1/24
	real=$(realpath /sys/class/infiniband/rxe0)
	mount -t tmpfs class /sys/class/infiniband
	mkdir -p /sys/class/infiniband/rxe0/device/net/eth0
	ln -s "$real"/* /sys/class/infiniband/rxe0
}
