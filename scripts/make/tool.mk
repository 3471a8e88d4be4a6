# SPDX-License-Identifier: GPL-2.0
# The rdma-caps tool.

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

RULES_SOURCES := $(wildcard drivers/infiniband/caps/rules/*.c) tools/rdma-caps/kernel_env.c
TOOL_SOURCES := $(sort $(wildcard tools/rdma-caps/*.c) $(RULES_SOURCES))
TOOL_HEADERS := $(wildcard tools/rdma-caps/*.h include/rdma/*.h include/uapi/rdma/*.h compat/*.h \
	drivers/infiniband/caps/rules/*.h drivers/infiniband/core/*_needs.h \
	drivers/infiniband/ulp/*/*_needs.h)
TOOL_INPUTS := $(TOOL_SOURCES) $(TOOL_HEADERS) scripts/make/tool.mk debian/changelog
VERSION := $(shell sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog)
PROGRAM_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi -Wall -Wextra -Wformat=2 \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
# The rules are written for the kernel's dialect of C.
TOOL_FLAGS := $(PROGRAM_FLAGS) -fno-strict-aliasing -Iinclude -Idrivers/infiniband \
	-include tools/rdma-caps/kernel_env.h -DVERSION='"$(VERSION)"'
TOOL_LIBRARIES := libmnl json-c libibverbs

TOOL_BIN = $(DESTDIR)$(PREFIX)/bin/rdma-caps
TOOL_MAN = $(DESTDIR)$(PREFIX)/share/man/man8/rdma-caps.8
TOOL_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/rdma-caps

.PHONY: tool tool-static install-tool uninstall-tool lint-tool guest-tool

all: tool
tool: build/tool/rdma-caps
tool-static: build/tool/rdma-caps-static

# $(call link-tool,FLAGS-AND-SOURCES[,--static]): by a rename, since two builds may run at once.
define link-tool
@$(PKG_CONFIG) --exists $(TOOL_LIBRARIES) || { \
	echo 'The tool needs pkg-config, libmnl-dev, libjson-c-dev and libibverbs-dev: install them.' >&2; exit 1; }
@mkdir -p $(@D)
$(CC) $(1) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(2) -o $@.$$$$ \
	$$($(PKG_CONFIG) $(2) --cflags --libs $(TOOL_LIBRARIES)) && mv -f $@.$$$$ $@
endef

build/tool/rdma-caps: $(TOOL_INPUTS)
	$(call link-tool,$(TOOL_FLAGS) $(TOOL_SOURCES))

build/tool/rdma-caps-static: $(TOOL_INPUTS)
	@CC='$(CC)' scripts/static-libmnl.sh >/dev/null
	$(call link-tool,$(TOOL_FLAGS) $(TOOL_SOURCES) -DRDMA_STATIC_PROVIDERS=all \
		-L"$$(CC='$(CC)' scripts/static-libmnl.sh)",--static)

install-tool: tool
	install -D build/tool/rdma-caps '$(TOOL_BIN)'
	install -D -m 644 tools/rdma-caps/rdma-caps.8 '$(TOOL_MAN)'
	install -D -m 644 tools/rdma-caps/rdma-caps.bash '$(TOOL_COMPLETION)'

uninstall-tool:
	rm -f '$(TOOL_BIN)' '$(TOOL_MAN)' '$(TOOL_COMPLETION)'

# The programs that scenarios and benchmarks run.
TOOL_TESTERS := $(patsubst tools/testing/programs/%.c,build/tool/%,$(wildcard tools/testing/programs/*.c))

$(TOOL_TESTERS): build/tool/%: tools/testing/programs/%.c \
		$(wildcard include/uapi/rdma/*.h tools/testing/programs/*.h)
	$(call link-tool,$(PROGRAM_FLAGS) $<)

build/tool/ynl:
	mkdir -p $(@D)
	source=$$(scripts/kernel.sh source-6.12) && ln -sf "$$source/tools/net/ynl/cli.py" $@

guest-programs: guest-tool
guest-tool: build/tool/rdma-caps $(TOOL_TESTERS) | build/tool/ynl
	install -C -D -t '$(DESTDIR)/usr/local/bin' $^

# $(call lint-programs,FLAGS,SOURCES)
lint-programs = for file in $(2); do \
	$(CC) $(1) -O2 -D_FORTIFY_SOURCE=2 -Werror -S -o /dev/null $$file && \
	sparse $(1) -Wsparse-error $$file || exit; done

# sparse sees the rules in the module's build, where it knows the byte order of their types.
lint-tool:
	$(call lint-programs,$(TOOL_FLAGS),$(wildcard tools/rdma-caps/*.c tools/testing/rules/*.c))
	$(call lint-programs,$(PROGRAM_FLAGS),$(wildcard tools/testing/programs/*.c) tools/testing/ulps/count-code.c)
