#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Make a root of the host's files, under the staged build and a scratch layer.

set -e
/bin/busybox --install -s /bin
export PATH=/bin
mkdir /proc /host /scratch /staged /new
mount -t proc proc /proc

while read -r module; do
	[ -z "$module" ] || insmod "/modules/$module"
done </modules/order

share=ro,trans=virtio,version=9p2000.L,cache=loose,msize=262144
mount -t 9p -o "$share" host /host
mount -t tmpfs scratch /scratch
mkdir /scratch/upper /scratch/work
mount -t 9p -o "$share" stage /staged
mount -t overlay -o lowerdir=/staged:/host,upperdir=/scratch/upper,workdir=/scratch/work root /new

cd /new
mount -o bind usr usr
mount -o remount,bind,ro usr
mount -t tmpfs -o mode=755 run run
mount -t devtmpfs dev dev
mkdir -p dev/pts dev/shm etc/modprobe.d run/guest run/out
mount -t devpts devpts dev/pts
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t debugfs debugfs sys/kernel/debug
mount -t tracefs tracefs sys/kernel/tracing
mount -t configfs configfs sys/kernel/config
if grep -qa ^out sys/bus/virtio/devices/*/mount_tag; then
	mount -t 9p -o trans=virtio,msize=262144 out run/out
fi
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
hostname guest
ip link set lo up

# The host's module options are not the guest's.  Older rxe asks for a crc32
# that no alias leads modprobe to.
mount -t tmpfs -o mode=755 none etc/modprobe.d
echo 'softdep rdma_rxe pre: crc32_generic' >etc/modprobe.d/rxe.conf

cp /job run/guest
[ ! -e /script ] || cp /script run/guest
cd /
# shellcheck disable=SC2016 # bash expands it
exec switch_root /new /bin/bash -c '. /run/guest/job && . "$TOP/kunit/guest/init.sh"'
