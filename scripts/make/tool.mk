# SPDX-License-Identifier: GPL-2.0
# The rdma-caps tool.

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

TOOL_SOURCES := $(wildcard scripts/rdma-caps/*.c)
TOOL_INPUTS := $(TOOL_SOURCES) $(wildcard scripts/rdma-caps/*.h include/uapi/rdma/*.h) \
	scripts/make/tool.mk
TOOL_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi -Wall -Wextra -Wformat=2 \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
TOOL_LIBRARIES := libmnl json-c

TOOL_BIN = $(DESTDIR)$(PREFIX)/bin/rdma-caps
TOOL_MAN = $(DESTDIR)$(PREFIX)/share/man/man8/rdma-caps.8
TOOL_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/rdma-caps

.PHONY: tool tool-static install-tool uninstall-tool lint-tool guest-tool

all: tool
tool: build/tool/rdma-caps
tool-static: build/tool/rdma-caps-static

# $(call link-tool,SOURCES[,--static]): by a rename, since two builds may run at once.
define link-tool
@$(PKG_CONFIG) --exists $(TOOL_LIBRARIES) || { \
	echo 'The tool needs pkg-config, libmnl-dev and libjson-c-dev: install them.' >&2; exit 1; }
@mkdir -p $(@D)
$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(2) -o $@.$$$$ $(1) \
	$$($(PKG_CONFIG) $(2) --cflags --libs $(TOOL_LIBRARIES)) && mv -f $@.$$$$ $@
endef

build/tool/rdma-caps: $(TOOL_INPUTS)
	$(call link-tool,$(TOOL_SOURCES))

build/tool/rdma-caps-static: $(TOOL_INPUTS)
	@CC='$(CC)' scripts/rdma-caps/static-libmnl.sh >/dev/null
	$(call link-tool,$(TOOL_SOURCES) -L"$$(CC='$(CC)' scripts/rdma-caps/static-libmnl.sh)",--static)

install-tool: tool
	install -D build/tool/rdma-caps '$(TOOL_BIN)'
	install -D -m 644 scripts/rdma-caps/rdma-caps.8 '$(TOOL_MAN)'
	install -D -m 644 scripts/rdma-caps/rdma-caps.bash '$(TOOL_COMPLETION)'

uninstall-tool:
	rm -f '$(TOOL_BIN)' '$(TOOL_MAN)' '$(TOOL_COMPLETION)'

# The programs that scenarios and benchmarks run.
TOOL_TESTERS := $(patsubst kunit/programs/%.c,build/tool/%,$(wildcard kunit/programs/*.c))

$(TOOL_TESTERS): build/tool/%: kunit/programs/%.c $(wildcard include/uapi/rdma/*.h)
	$(call link-tool,$<)

build/tool/ynl:
	mkdir -p $(@D)
	source=$$(scripts/kernel.sh source-6.12) && ln -sf "$$source/tools/net/ynl/cli.py" $@

guest-programs: guest-tool
guest-tool: build/tool/rdma-caps $(TOOL_TESTERS) | build/tool/ynl
	install -C -D -t '$(DESTDIR)/usr/local/bin' $^

lint-tool:
	for file in $(TOOL_SOURCES) $(wildcard kunit/programs/*.c); do \
		$(CC) $(TOOL_FLAGS) -O2 -D_FORTIFY_SOURCE=2 -Werror -S -o /dev/null $$file && \
		sparse $(TOOL_FLAGS) -Wsparse-error $$file || exit; \
	done
