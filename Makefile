# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# Lists in scripts/packages.
GUEST_PACKAGES := guest sim tool

.DEFAULT_GOAL := all
.PHONY: all modules guest-programs demo test-tools test bench guest manual clean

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
	@scripts/guest.sh tools/testing/demo.sh

test-tools:
	@scripts/install-deps.sh $(GUEST_PACKAGES) test

test: test-tools
	@scripts/run-tests.sh -q -s debug-6.12 stock-6.12

bench: test-tools
	@scripts/bench.sh

# From the environment, so that the shell never parses the file's name.
export SCRIPT MODULE
guest:
	@scripts/install-deps.sh $(GUEST_PACKAGES)
	@scripts/guest.sh $${MODULE:+-M "$$MODULE"} $${SCRIPT:+-- "$$SCRIPT"}

manual: test-tools
	@scripts/manual.sh
	@echo 'The manual is build/manual/html/index.html'

clean:
	rm -rf build Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' \) -exec rm {} +
