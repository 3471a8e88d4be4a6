# SPDX-License-Identifier: GPL-2.0
# Other compilers and machines, and a build inside the kernel's tree.

.PHONY: test-portability check-tool

test-portability:
	@scripts/install-deps.sh guest tool test portability
	@tools/testing/portability/run.sh

# Needs only the libraries' headers, so CC may be a cross compiler.
check-tool:
	for file in $(TOOL_SOURCES); do \
		$(CC) $(TOOL_FLAGS) -O2 -Werror $$($(PKG_CONFIG) --cflags $(TOOL_LIBRARIES)) \
			-c -o /dev/null $$file || exit; \
	done
