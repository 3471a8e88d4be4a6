#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rules keep their properties on the host, under ASan and UBSan: on seeded input,
# and with STRESS on libFuzzer's too.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

cd "$top"
make -s build/rules/seeded
build/rules/seeded "${SEED:-1}" $((${STRESS:-0} ? 2000000 : 50000))
[ -n "${STRESS-}" ] || exit 0

make -s build/rules/fuzz
build/rules/fuzz -seed="${SEED:-1}" -runs=1000000 -max_len=256 -len_control=0 \
	-verbosity=0 -print_final_stats=1 -artifact_prefix=build/rules/
echo "ok - libFuzzer found no input that breaks a property"
