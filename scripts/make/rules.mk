# SPDX-License-Identifier: GPL-2.0
# The rules, as programs for the host.  tool.mk has their sources and flags.

.SECONDEXPANSION:

PROPERTY_SOURCES = $(RULES_SOURCES) $(addprefix tools/testing/rules/,parsers.c verdicts.c)
SANITIZE := -O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all

build/rules/fuzz: CC := clang
build/rules/fuzz: SANITIZE += -fsanitize=fuzzer

build/rules/%: tools/testing/rules/%.c tools/testing/rules/properties.h $$(PROPERTY_SOURCES) \
		$$(TOOL_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) $(SANITIZE) -o $@ $(filter %.c,$^)
