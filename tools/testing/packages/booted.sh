# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # stage.sh sets $release and $clone
# The stages that run under systemd and udev.

# property DEVICE NAME
property()
{
	udevadm info -q property --value --property="$2" "/sys/class/infiniband/$1"
}

# has_property DEVICE NAME VALUE
has_property()
{
	[ "$(property "$1" "$2")" = "$3" ]
}

# Nothing here names rdma_caps.  rdma-core loads the RDMA CM.
add_first_device()
{
	check "rdma_caps is not loaded without an RDMA device" test ! -e /sys/module/rdma_caps
	add_netdev net0 192.0.2.1/24
	add_soft_device rxe rxe0 net0
	wait_for grep -q '^rdma_ucm .* Live' /proc/modules
}

check_loads_by_itself()
{
	add_first_device
	check "the first device loads it, and udev learns the protocols" \
		wait_for has_property rxe0 ID_RDMA_PROTOCOLS :roce-v2:
	check_says "the tool shows the port" 'rxe0/1 .*roce-v2' rdma-caps show
}

check_stock_cm()
{
	check_eq "the RDMA CM that runs is the kernel's own, untainted" "" \
		"$(cat /sys/module/rdma_cm/taint || echo absent)"
}

# check_ulp_loads COMMAND...
check_ulp_loads()
{
	check "a module built against the installed headers loads" "$@"
	check_match "and takes the port" 'rxe0: my_ulp runs on port 1' "$(dmesg | grep my_ulp)"
}

# check_sends_v1 TITLE: sim0 and sim1 are there, with no netdevs yet.
check_sends_v1()
{
	local end

	wait_for grep -q '^rdma_ucm .* Live' /proc/modules
	udevadm settle
	ip link add veth0 address 02:00:00:00:00:01 type veth peer name veth1 address 02:00:00:00:00:02
	for end in 0 1; do
		sim_set sim$end netdev veth$end
		ip address add 192.0.2.$((end + 1))/24 dev veth$end
		ip neighbour add 192.0.2.$((2 - end)) lladdr 02:00:00:00:00:0$((2 - end)) dev veth$end
		ip link set veth$end up
		wait_for sim_has_gid sim$end 192.0.2.$((end + 1))
	done
	wait_for sim_is ACTIVE sim0 sim1

	rping -s -a 192.0.2.2 -C 3 -V &
	wait_for is_listening 7174
	timeout 300 rping -c -I 192.0.2.1 -a 192.0.2.2 -C 3 -V
	wait $!
	check_match "the stock RDMA CM sends RoCE v1 $1" '^[1-9][0-9]* 0$' \
		"$(sim_counter sim0 roce-v1 tx) $(sim_counter sim0 roce-v2 tx)"
	ip link delete veth0
}

check_default_lasts()
{
	check_sends_v1 "after a reboot"
	check_stock_cm

	rmmod rdma_sim
	modprobe rdma_sim
	check_sends_v1 "after the driver is reloaded"

	rmmod rdma_sim
	modprobe -C /dev/null rdma_sim user_verbs=1
	sim_add sim0 roce
	sim_add sim1 roce,cable=sim0
	check_sends_v1 "from a new device, as a virtual function is"

	rmmod rdma_ucm rdma_cm
	modprobe rdma_ucm
	check_sends_v1 "after it is reloaded itself"
}

keep_default_of_module()
{
	check_default_lasts
	put "$(caps_file sim0 1 default_protocol)" roce-v2
	udevadm settle
	sim_set sim0 netdev "$(add_netdev net0 192.0.2.1/24 && echo net0)"
	wait_for sim_has_gid sim0 192.0.2.1
	check_says "it follows a change in sysfs" '"rdma_cm_default":"roce-v2"' rdma-caps -j show sim0

	rm /etc/modprobe.d/rdma-caps.conf
	check "set succeeds" rdma-caps set all default roce-v1
}

keep_default_of_set()
{
	check_default_lasts
	check "and is undone" rdma-caps set all default auto
	rm -d /etc/rdma-caps{/default,} /etc/{modprobe,modules-load}.d/sim.conf
}

run_from_source()
{
	check_loads_by_itself
	check_stock_cm
	check_ulp_loads insmod "$TOP/ulp/my_ulp.ko"
	check "make uninstall succeeds" make -C "$clone" uninstall
	check_eq "and leaves no file" "" \
		"$(find /etc /usr/{local,lib/modules} -regex '.*rdma.\(caps\|sim\).*'
		   grep rdma_caps "/lib/modules/$release/modules.dep")"
}

# sim_default: of a new port that has both RoCE versions.
sim_default()
{
	sim_add both roce
	cat "$(caps_file both 1 default_protocol)"
}

run_packages()
{
	# shellcheck disable=SC2016 # it must stay text
	local odd='a"b$(>pwned);'\''%k'

	check_loads_by_itself
	check "the converted RDMA CM runs" is_converted rdma_cm
	check_ulp_loads modprobe my_ulp

	check "rdma-core has no cause to load IPoIB yet" test ! -e /sys/module/ib_ipoib
	sim_add mixed roce ib
	check "udev learns of a later device" \
		wait_for has_property mixed ID_RDMA_PROTOCOLS :roce-v1:roce-v2:ib:
	check_eq "and of each port" ":roce-v1:roce-v2: :ib:" \
		"$(property mixed ID_RDMA_PORT1_PROTOCOLS) $(property mixed ID_RDMA_PORT2_PROTOCOLS)"
	check "rdma-core then loads IPoIB, the converted one" wait_for is_converted ib_ipoib

	rdma dev set rxe0 name "$odd"
	check "a device's name stays text" wait_for has_property "$odd" ID_RDMA_PROTOCOLS :roce-v2:
	check "and runs nothing" test ! -e /pwned

	check_eq "the default is RoCE v2" roce-v2 "$(sim_default)"
	echo 'options rdma_caps default_protocol=roce-v1' >/etc/modprobe.d/rdma-caps.conf
}

run_rebooted()
{
	check_eq "/boot is on a disk of its own" /dev/vda "$(findmnt -no SOURCE /boot)"
	check_says "the boot has kept the converted modules" 'uses the converted' journalctl -u rdma-caps-select
	add_first_device
	check "the converted RDMA CM runs" is_converted rdma_cm
	modprobe ib_ipoib
	check "and so does the converted IPoIB" is_converted ib_ipoib
}

run_locked_down()
{
	add_first_device
	check_stock_cm
	check_says "the journal says why" 'only signed modules' journalctl -u rdma-caps-select
}

run_again()
{
	check_loads_by_itself
	check "the converted RDMA CM is back without lockdown" is_converted rdma_cm
	check_eq "the default from modprobe.d has survived a reboot" roce-v1 "$(sim_default)"

	# Emulation takes minutes over an initramfs; the chrooted stages check it.
	sed -i.on 's/^update_initramfs=.*/update_initramfs=no/' /etc/initramfs-tools/update-initramfs.conf
	check_says "removing the converted modules asks for a reboot" 'reboot to replace' \
		dpkg -r "rdma-caps-converted-$release"
	check "and tells the system so" test -e /run/reboot-required
	mv /etc/initramfs-tools/update-initramfs.conf{.on,}
	rmmod rdma_ucm rdma_cm
	modprobe rdma_ucm
	check_stock_cm
}

run_other_kernel()
{
	check_match "the other kernel runs" '^6\.1\.' "$(uname -r)"
	check_loads_by_itself
	check_stock_cm
	check_ulp_loads modprobe my_ulp
}
