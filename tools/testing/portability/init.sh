#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Process 1 of the built-in kernel: report what has bound to the simulated pair.

/bin/busybox --install -s /bin
mkdir /proc /sys
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t configfs configfs /sys/kernel/config

echo "found: protocols $(cat /sys/class/infiniband/sim0/ports/1/caps/protocols)"
grep -q ' cma_check_port_fit$' /proc/kallsyms && echo "found: the converted RDMA CM"
# The RDMA CM allows this only for a device that it has accepted.
mkdir /sys/kernel/config/rdma_cm/sim0 && echo "found: the RDMA CM on sim0"
[ -d /sys/class/net/ib0 ] && echo "found: IPoIB"
stty sane
reboot -f
