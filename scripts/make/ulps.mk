# SPDX-License-Identifier: GPL-2.0
# The conversions of the in-tree ULPs.

.PHONY: ulps test-ulps ulp-table

ulps: test-tools
	@scripts/build-ulps.sh ulps-6.12
	@scripts/build-ulps.sh ulps-7.3

test-ulps: test-tools
	@scripts/install-deps.sh ulps
	@tools/testing/ulps/run.sh

# The manual's table, after a change to a declaration.
ulp-table: build/tool/ulp-needs.csv
	cp $< Documentation

build/tool/ulp-needs.csv: tools/testing/ulps/needs-table.c $(TOOL_INPUTS)
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) -Itools/rdma-caps $< tools/rdma-caps/ulps.c $(RULES_SOURCES) -o $(@D)/needs-table
	$(@D)/needs-table >$@

build/tool/count-code.so: tools/testing/ulps/count-code.c tools/testing/ulps/qemu-plugin.h
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(CFLAGS) -shared -fPIC $< -o $@
