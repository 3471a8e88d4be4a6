# SPDX-License-Identifier: GPL-2.0
# Installation without a package manager.  It replaces none of the kernel's modules.

PREFIX ?= /usr/local
# udev and systemd read their files under no other prefix.
SYSTEM_DIR = $(if $(filter /usr /usr/local,$(PREFIX:/=)),$(PREFIX)/lib,/etc)
UDEVDIR ?= $(SYSTEM_DIR)/udev/rules.d
UNITDIR ?= $(SYSTEM_DIR)/systemd/system
# Where kbuild has put the modules.
BUILT ?= .

RELEASE = $(shell bash -c '. scripts/lib.sh && kernel_release "$$0"' '$(KDIR)')
UPDATES = $(DESTDIR)/lib/modules/$(RELEASE)/updates
MODULE_DIR = $(UPDATES)/rdma-caps
HEADER_DIR = $(DESTDIR)$(PREFIX)/include/rdma-caps
UAPI_HEADER = $(DESTDIR)$(PREFIX)/include/rdma/rdma_caps_netlink.h
UDEV_RULES = $(DESTDIR)$(UDEVDIR)/76-rdma-caps.rules
UDEV_PROGRAM = $(PREFIX)/lib/rdma-caps/udev-protocols
DEFAULT_RULES = $(DESTDIR)$(UDEVDIR)/91-rdma-caps-default.rules
DEFAULT_PROGRAM = $(DESTDIR)$(PREFIX)/lib/rdma-caps/udev-default
DEFAULT_UNIT = $(DESTDIR)$(UNITDIR)/rdma-caps-default.service
DEFAULT_LINK = $(DESTDIR)$(UNITDIR)/sys-kernel-config.mount.wants/rdma-caps-default.service

.PHONY: install-restore install install-core install-sim install-headers install-uapi install-udev uninstall

install-core: SHELL := /bin/bash

# One after the other, so that a refusal changes nothing.
install: all
	@$(MAKE) -o modules install-core
	@$(MAKE) -o modules install-sim install-headers install-uapi install-udev install-restore

install-core: modules
	@! compgen -G '$(UPDATES)/dkms/rdma_caps.ko*' >/dev/null || { \
		echo 'DKMS has installed rdma_caps for $(RELEASE): remove rdma-caps-dkms first.' >&2; \
		exit 1; }
	install -D -m 644 -t '$(MODULE_DIR)' '$(BUILT)/drivers/infiniband/caps/rdma_caps.ko'
	grep -P '/rdma_caps\t' '$(BUILT)/Module.symvers' | \
		install -m 644 /dev/stdin '$(MODULE_DIR)/Module.symvers'
	$(if $(DESTDIR),,depmod '$(RELEASE)')

install-sim: modules
	install -D -m 644 -t '$(MODULE_DIR)' '$(BUILT)/drivers/infiniband/sw/sim/rdma_sim.ko'
	$(if $(DESTDIR),,depmod '$(RELEASE)')

install-headers:
	install -D -m 644 -t '$(HEADER_DIR)/rdma' include/rdma/*.h
	install -m 644 dist/ulp.mk compat/stack.mk '$(HEADER_DIR)'
	install compat/find-stack.sh '$(HEADER_DIR)'

install-uapi:
	install -D -m 644 include/uapi/rdma/rdma_caps_netlink.h '$(UAPI_HEADER)'

install-udev:
	install -D dist/udev-protocols.sh '$(DESTDIR)$(UDEV_PROGRAM)'
	sed 's|@PROGRAM@|$(UDEV_PROGRAM)|' dist/udev.rules | \
		install -D -m 644 /dev/stdin '$(UDEV_RULES)'

# The tool, and what runs it as devices come.  This needs no module.
install-restore: install-tool
	install -D dist/udev-default.sh '$(DEFAULT_PROGRAM)'
	sed 's|@PREFIX@|$(PREFIX)|' dist/udev-default.rules | install -D -m 644 /dev/stdin '$(DEFAULT_RULES)'
	sed 's|@PREFIX@|$(PREFIX)|' dist/rdma-caps-default.service | \
		install -D -m 644 /dev/stdin '$(DEFAULT_UNIT)'
	install -d "$$(dirname '$(DEFAULT_LINK)')"
	ln -sf ../rdma-caps-default.service '$(DEFAULT_LINK)'

# For every kernel, whose headers may be gone by now.
uninstall: uninstall-tool
	rm -rf '$(HEADER_DIR)'
	rm -f '$(UAPI_HEADER)' '$(UDEV_RULES)' '$(DESTDIR)$(UDEV_PROGRAM)'
	rm -f '$(DEFAULT_RULES)' '$(DEFAULT_PROGRAM)' '$(DEFAULT_UNIT)' '$(DEFAULT_LINK)'
	rmdir '$(DESTDIR)$(PREFIX)/lib/rdma-caps' 2>/dev/null || true
	for kernel in '$(DESTDIR)'/lib/modules/*; do \
		[ -d "$$kernel/updates/rdma-caps" ] || continue; \
		rm -r "$$kernel/updates/rdma-caps" || exit; \
		rmdir --ignore-fail-on-non-empty "$$kernel/updates"; \
		$(if $(DESTDIR),,depmod "$${kernel##*/}" || exit;) \
	done
