# SPDX-License-Identifier: GPL-2.0
# The patch series for ib_core.

.PHONY: patches check-series test-series

patches:
	@scripts/install-deps.sh series
	@scripts/make-patches.sh >/dev/null
	@echo 'The series is in build/patches'

check-series: patches test-tools
	@tools/testing/series/check.sh

test-series: patches test-tools
	@scripts/install-deps.sh ulps peers
	@tools/testing/series/run.sh
