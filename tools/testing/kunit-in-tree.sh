#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Add the project to a copy of Linux 6.12, and have that tree's kunit.py build it
# and run the suites in QEMU.  Later runs compile only the project's files.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

source=$("$top/scripts/kernel.sh" source-6.12)
work=$cache/kunit-${source##*/source-}

mkdir -p "$work"
exec 9>"$work.lock"
flock 9
rm -rf "$work/linux"
cp -rs "$source" "$work/linux"
# kunit.py finds its tree by its own real path.
cp -r --remove-destination "$source/tools/testing/kunit" "$work/linux/tools/testing"
"$top/scripts/packaging/copy-into-kernel.sh" "$work/linux"

cd "$work/linux"
/usr/bin/python3 -B tools/testing/kunit/kunit.py run --arch=x86_64 --build_dir="$work/build" \
	--kunitconfig=drivers/infiniband/caps/tests --kernel_args=no_timer_check
