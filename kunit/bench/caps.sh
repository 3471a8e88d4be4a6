#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=kunit/guest/lib.sh
. "$TOP/kunit/guest/lib.sh"
# shellcheck source=kunit/guest/bench.sh
. "$TOP/kunit/guest/bench.sh"

add_quiet_rxe 192.0.2.1/24

measure caps_bench
alone=${count[port_caps]}
ratio "cap_* test | rdma_cap_*" "${count[rdma_cap]}" "${count[cap]}" 4
ratio "rdma_needs_met | four needs by hand" "${count[by_hand]}" "${count[needs_met]}" 4.5
ratio "rdma_port_caps and test | ib_get_client_data" "${count[client_data]}" "$alone" 5
ratio "rdma_port_caps and test | ib_query_port" "${count[query_port]}" "$alone" 25
ratio "rdma_device_caps and test | ib_get_client_data" "${count[client_data]}" "${count[device_caps]}" 5
ratio "bytes in a port's record | 8" 8 "${count[record_bytes]}" 1

rows()
{
	local name title

	while read -r name title; do
		ratio "$title$1" - "${count[$name]}"
	done
}

# Those that look a port up, or keep a table.
scaling='evaluate rdma_needs_evaluate
check_met rdma_needs_check, met
check_refused rdma_needs_check, refused
register rdma_needs_register and _unregister
register_client rdma_needs_register_client and back
provider rdma_caps_register_provider and back
default rdma_default_protocol
set_default rdma_set_default_protocol
choose rdma_choose_protocol
max_lso rdma_max_lso'

rows '' <<END
$scaling
validate rdma_needs_validate
text_short rdma_verdict_text, met
text_long rdma_verdict_text, 14 needs missing
may_choose rdma_may_choose_protocol
protocol_name rdma_protocol_name
cap_name rdma_cap_name
limit_name rdma_limit_name
framing rdma_protocol_framing
routable rdma_protocol_routable
protocol_parse rdma_protocol_parse, "RoCE v2"
protocol_parse_long rdma_protocol_parse, 640 bytes
cap_parse rdma_cap_parse, the last name
END

measure caps_bench others=999
ratio "rdma_port_caps and test, 1,000 devices | 1 device" "$alone" "${count[port_caps]}" 1
rows ', among 1,000' <<<"$scaling"
