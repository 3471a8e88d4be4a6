# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # stage.sh sets $release and $clone
# The stages that need no running kernel.

# The first block of commands in the manual, as far as a chroot can go.
install_from_source()
{
	local steps

	# Debian's default initramfs has rdma_cm too, for NVMe over fabrics.
	printf '%s\n' virtio_pci 9pnet_virtio 9p >>/etc/initramfs-tools/modules
	install /dev/stdin /etc/initramfs-tools/hooks/rdma-cm <<-'END'
		#!/bin/sh
		[ "$1" != prereqs ] || exit 0
		. /usr/share/initramfs-tools/hook-functions
		manual_add_modules rdma_cm
	END
	update-initramfs -u
	echo 'softdep rdma_rxe pre: crc32_generic' >/etc/modprobe.d/rxe.conf

	git clone -q "$TOP/rdma-caps.git" "$clone"
	cd "$clone" || return
	steps=$(sed -n '/^    sudo apt-get install/,/^    sudo make install$/{p;/make install/q}' \
		Documentation/installing.rst)
	install /dev/stdin /usr/local/bin/uname <<-END
		#!/bin/sh
		[ "\$*" = -r ] && echo $release || exec /usr/bin/uname "\$@"
	END
	check "the manual's steps run in a clone" bash -ec "$steps"
	rm /usr/local/bin/uname
	check_eq "modprobe finds the module" updates/rdma-caps "$(origin rdma_caps)"
	check_uses "the kernel's own modules stay" stock

	cp -r "$TOP/minimal" "$TOP/ulp"
	check "a ULP builds against what was installed" make -C "/lib/modules/$release/build" M="$TOP/ulp"
}

install_packages()
{
	list_files >"$TOP/files"
	check "the tool and the core install" apt-get install "$TOP"/deb/*.deb
	check_eq "DKMS has built the core" updates/dkms "$(origin rdma_caps)"
	check_uses "they replace no module" stock
	check "the converted modules install" apt-get install "$TOP"/deb/converted/*.deb
	check_uses "they take the place of the stock ones" converted
	check_eq "the hook leaves a core that fits alone" "" \
		"$(/usr/lib/rdma-caps/kernel-hook "$release" 2>&1 | sed '/uses the converted/d')"

	cp -r "$TOP/minimal" /usr/src/my_ulp-1.0
	check "a second DKMS module builds" dkms install my_ulp/1.0 -k "$release"

	echo 'void *my_cm_calls[] = { rdma_set_needs, rdma_set_protocol };' >>"$TOP/ulp/my_ulp.c"
	check "a ULP links with the calls that steer the RDMA CM" \
		make -C "/lib/modules/$release/build" M="$TOP/ulp"
	check "the simulator's package installs" apt-get install "$TOP"/deb/sim/*.deb
	check_eq "DKMS has built it" updates/dkms "$(origin rdma_sim)"
}

install_other_kernel()
{
	local other

	check "another kernel installs" apt-get install linux-{image,headers}-amd64
	other=$(basename /lib/modules/6.1.*)
	check_eq "it gets the core and the second module, and keeps its own RDMA CM" \
		"updates/dkms updates/dkms kernel" \
		"$(origin rdma_caps "$other") $(origin my_ulp "$other") $(origin rdma_cm "$other")"
	check_uses "the first kernel keeps the converted modules" converted
}

# make_package NAME VERSION: of what is in /tmp/package, as /tmp/NAME.deb.
make_package()
{
	mkdir -p /tmp/package/DEBIAN
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: amd64' 'Maintainer: test' \
		'Description: test' >/tmp/package/DEBIAN/control
	dpkg-deb -Znone -b /tmp/package "/tmp/$1.deb" >/dev/null
	rm -r /tmp/package
}

# upgrade_kernel VERSION SED-SCRIPT: to a package of the same name, whose image is edited.
upgrade_kernel()
{
	local name=linux-image-$release script

	mkdir -p /tmp/package/DEBIAN &&
	dpkg -L "$name" | grep -E '^/(boot|lib|usr)/' |
		tar -c --no-recursion --ignore-failed-read -T - 2>/dev/null | tar -x -C /tmp/package || return
	for script in {pre,post}{inst,rm}; do
		cp "/var/lib/dpkg/info/$name.$script" "/tmp/package/DEBIAN/$script" || return
	done
	LC_ALL=C sed -i "$2" "/tmp/package/boot/vmlinuz-$release" &&
	make_package "$name" "$1" && dpkg -i "/tmp/$name.deb"
}

survive_changes()
{
	local source select=(/usr/lib/rdma-caps/select-modules "$release") version
	local package=/usr/lib/rdma-caps/converted/$release

	source=$(echo /usr/src/rdma-caps-*)
	dkms remove my_ulp/1.0 --all >/dev/null
	rm -r /usr/src/my_ulp-1.0
	check "the other kernel can be removed" apt-get purge '^linux-(image|headers)-(6\.1\.|amd64)' \
		linux-kbuild-6.1 linux-compiler-gcc-12-x86

	install -D -t "/tmp/package/lib/modules/$release/extra/mended" \
		"/lib/modules/$release"/kernel/drivers/infiniband/core/ib_core.ko*
	make_package mended-core 1
	check_says "another copy of the kernel's ib_core is noticed" "another RDMA stack.*mended/ib_core" \
		dpkg -i /tmp/mended-core.deb
	check_uses "and the converted modules make way" stock
	check_eq "the core stays, as it fits that copy" updates/dkms "$(origin rdma_caps)"
	dpkg -P mended-core &>/dev/null
	check_uses "they are back once it has gone" converted

	version=$(dpkg-query -W -f '${Version}' "linux-image-$release")
	check_says "an upgrade of the kernel under the same name is noticed" 'which is not installed' \
		upgrade_kernel "$version+1" 's/\(#1 SMP[A-Z_ ]*\) Debian /\1 Update /g'
	check_uses "the new build runs its own modules" stock
	check "the old build comes back" upgrade_kernel "$version" 's/\(#1 SMP[A-Z_ ]*\) Update /\1 Debian /g'
	check_uses "and the converted modules with it" converted

	cp /usr/include/rdma-caps/rdma/rdma_caps.h /tmp
	echo >>/usr/include/rdma-caps/rdma/rdma_caps.h
	check_says "a core with other headers is noticed" 'other headers' "${select[@]}"
	mv /tmp/rdma_caps.h /usr/include/rdma-caps/rdma
	check_says "and so is the right one" 'uses the converted' "${select[@]}"

	# Only the namespace tells these from the right ones: as if built for release 0.1.1.
	cp "$package/modules/rdma_cm.ko" /tmp
	LC_ALL=C sed -i 's/import_ns=RDMA_CAPS/import_xx=RDMA_CAPS/g' "$package/modules/rdma_cm.ko"
	check_says "modules that the core would refuse are noticed" 'other symbol versions' "${select[@]}"
	mv /tmp/rdma_cm.ko "$package/modules"
	check_says "and so are the right ones" 'uses the converted' "${select[@]}"

	# As if the kernel's upgrade had changed a symbol that the core imports.
	cp "/lib/modules/$release/build/Module.symvers" /tmp
	sed -i -E 's/^0x\w+(\tib_set_client_data\t)/0x00000001\1/' "/lib/modules/$release/build/Module.symvers"
	check_says "a core with stale symbol versions is built again" 'other symbol versions' \
		run-parts -a "$release" /etc/kernel/header_postinst.d
	mv /tmp/Module.symvers "/lib/modules/$release/build"

	check_says "a core that is not built is noticed" 'not built for this kernel' \
		dkms unbuild "rdma-caps/${source##*-}" -k "$release"
	check_uses "nothing then depends on it" stock

	sed -i '1a #error this kernel is too new' "$source/drivers/infiniband/caps/client.c"
	check_says "a kernel installs though the core does not build" 'cannot build rdma_caps' \
		upgrade_kernel "$version" ''
	check_says "so does configuring the core's package" 'cannot build rdma_caps' \
		dpkg-reconfigure rdma-caps-dkms
	check_eq "no package is left unconfigured" "" "$(dpkg --audit)"
	check_uses "the kernel runs its own modules" stock

	sed -i 2d "$source/drivers/infiniband/caps/client.c"
	sed -i 's/^\tconst char \*name;$/&\n\tint more;/' "$source/include/rdma/rdma_needs.h"
	check_says "a core whose exports have changed is noticed" 'other symbol versions' \
		dkms install "rdma-caps/${source##*-}" -k "$release"
	check_uses "the converted modules stay out" stock

	check "the core's package installs over itself" dpkg -i "$TOP"/deb/rdma-caps-dkms_*.deb
	check_uses "the converted modules are back" converted
}

remove_packages()
{
	rm /etc/modprobe.d/rdma-caps.conf
	make -s -C "$clone" uninstall
	check "the packages can be removed" apt-get remove '^rdma-caps'
	check_uses "the stock modules are back" stock
	check "no file is left" diff "$TOP/files" <(list_files)
	check_eq "depmod and the initramfs have forgotten the core" "" \
		"$(lsinitramfs "/boot/initrd.img-$release" | cat - "/lib/modules/$release/modules.dep" |
		   sed -n /rdma.caps/p)"
}

# The simulated devices come early in each boot.
ask_for_roce_v1()
{
	echo 'options rdma_caps default_protocol=roce-v1' >/etc/modprobe.d/rdma-caps.conf
	echo 'options rdma_sim pair=roce user_verbs=1' >/etc/modprobe.d/sim.conf
	echo rdma_sim >/etc/modules-load.d/sim.conf
}
