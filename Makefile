# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# Lists in scripts/packages.
GUEST_PACKAGES := $(notdir $(wildcard $(addprefix scripts/packages/,guest sim tool)))
TEST_PACKAGES := $(GUEST_PACKAGES) test

.DEFAULT_GOAL := all
.PHONY: all modules guest-programs demo test bench guest clean

# Each of these adds its targets, and its share of "all" and "guest-programs".
include $(wildcard scripts/make/*.mk)

all: modules

modules:
	@test -e '$(KDIR)/Makefile' || { \
		echo 'No kernel headers in $(KDIR): install linux-headers-$$(uname -r), or set KDIR.' >&2; \
		exit 1; }
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

# What a guest has on its PATH, installed under DESTDIR.
guest-programs:

demo:
	@scripts/install-deps.sh $(GUEST_PACKAGES)
	@scripts/guest.sh kunit/guest/demo.sh

test:
	@scripts/install-deps.sh $(TEST_PACKAGES)
	@scripts/run-tests.sh -s debug-6.12 stock-6.12

bench:
	@scripts/install-deps.sh $(TEST_PACKAGES)
	@scripts/bench.sh

# From the environment, so that the shell never parses the file's name.
export SCRIPT
guest:
	@scripts/install-deps.sh $(GUEST_PACKAGES)
	@scripts/guest.sh $${SCRIPT:+-- "$$SCRIPT"}

clean:
	rm -rf build Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' \) -exec rm {} +
