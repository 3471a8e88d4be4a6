# SPDX-License-Identifier: GPL-2.0
# Debian packages, in build/deb.

.PHONY: deb deb-core deb-converted test-packages

# One after the other: the core needs no kernel, and is of use without the rest.
deb: deb-core
	@$(MAKE) deb-converted

deb-core:
	@scripts/install-deps.sh deb
	@scripts/packaging/deb.sh core

# If KDIR is neither given nor there, for Debian's current 6.12.
DEB_KDIR = $(if $(filter file,$(origin KDIR)),$(wildcard $(KDIR)),$(KDIR))

deb-converted:
	@scripts/install-deps.sh deb
	@scripts/packaging/deb.sh converted '$(DEB_KDIR)' '$(SOURCE_DEB)'

test-packages:
	@scripts/install-deps.sh guest deb test-packages
	@tools/testing/packages/run.sh
