#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On Linux 7.3, which netdevs ksmbd offers a client for RDMA: IPoIB on two simulated
# ports, of which the first cannot do SMB Direct.

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/sim.sh
. "$TOP/kunit/guest/sim.sh"
# shellcheck source=kunit/guest/ulps.sh
. "$TOP/kunit/guest/ulps.sh"

# The IPv4 addresses that the client has been told are capable.
offered()
{
	awk '/Capabilities:/ { rdma = /rdma/ } /IPv4:/ && rdma { print $2 }' /proc/fs/cifs/DebugData | sort -u | xargs
}

sim_add sim0 ib,lacks=fast-reg
sim_add sim1 ib,cable=sim0
sim_opensm sim0 sim1
modprobe ib_ipoib
sim_ipoib_pair ''

declare -A wanted=([stock]="$CLIENT $SERVER" [converted]=$SERVER)
for kind in stock converted; do
	ulp_load $kind smb
	smb_serve 'server multi channel support = yes'
	mount -i -t cifs -o ip=$SERVER,vers=3.1.1,user=guest,pass=,max_channels=2 //$SERVER/disk /run/mount
	check_eq "$kind: ksmbd offers RDMA on ${wanted[$kind]}" "${wanted[$kind]}" "$(offered)"
	smb_close
	ulp_unload smb
done
