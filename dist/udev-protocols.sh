#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Print an RDMA device's protocols as udev properties, such as ":ib:roce-v2:".
# The device's name comes in the environment, where nothing parses it.

device=:
for file in "/sys$DEVPATH"/ports/*/caps/protocols; do
	# The device may have been renamed or removed since the event.
	read -r protocols 2>/dev/null <"$file" || exit 0
	port=${file%/caps/protocols}
	port=${port##*/}
	list=:
	for protocol in $protocols; do
		list=$list$protocol:
		case $device in
		*:$protocol:*) ;;
		*) device=$device$protocol: ;;
		esac
	done
	# udev cuts long output short.
	[ "$port" -gt 64 ] || echo "ID_RDMA_PORT${port}_PROTOCOLS=$list"
done
echo "ID_RDMA_PROTOCOLS=$device"
