# SPDX-License-Identifier: GPL-2.0
# The tests that take too long for "make test".

.PHONY: test-debug test-kunit test-matrix test-peers test-mutations coverage stress

test-debug: test-tools
	@scripts/run-tests.sh debug-6.12

test-kunit: test-tools
	@tools/testing/kunit-in-tree.sh

test-matrix: test-tools
	@ALSO='stock|debug' scripts/run-tests.sh ulps-7.3 stock-6.1

test-peers:
	@scripts/install-deps.sh $(GUEST_PACKAGES) peers
	@scripts/guest.sh -t 3600 tools/testing/peers.sh
	@scripts/guest.sh -n -i tools/testing/fallback-nfs.sh

test-mutations: test-tools
	@scripts/mutate.sh

coverage: test-tools
	@scripts/install-deps.sh coverage
	@scripts/coverage.sh

stress: test-tools
	@scripts/install-deps.sh stress
	@STRESS=1 tools/testing/host/rules.sh
	@STRESS=1 scripts/run-tests.sh debug-6.12 kcsan-6.12 stock-6.12 -- \
		$$(grep -l STRESS tools/testing/scenarios/*.sh)
