# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running the stock and the converted RDMA CM in turn; source it after lib.sh.

CM=/sys/kernel/config/rdma_cm

# cm_load stock|converted: with kunit/fixtures/cm_steps.c, and configfs open for each device.
cm_load()
{
	local devices=(/sys/class/infiniband/*) first_port=30000

	if [ "$1" = stock ]; then
		modprobe_stock rdma_cm
		first_port=10000
	fi
	modprobe cm_steps port=$first_port
	mkdir "${devices[@]/#*\//$CM/}"
}

cm_unload()
{
	rmdir "$CM"/*/
	rmmod cm_steps cm_link rdma_cm
}

# cm_default DEVICE/PORT v1|v2
cm_default()
{
	local -A modes=([v1]='IB/RoCE v1' [v2]='RoCE v2')

	put "$CM/${1%/*}/ports/${1#*/}/default_roce_mode" "${modes[$2]}"
}

# cm_step STEP [ARGUMENT]...: adds " STEP=ANSWER" to $story, and fails if the step did.
cm_step()
{
	local file=/sys/module/cm_steps/parameters/step answer

	echo "$*" >$file && read -r answer <$file || exit
	story+=" $1=$answer"
	[[ $answer != failed* ]]
}
