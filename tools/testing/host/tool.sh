#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tool passes sparse and the compiler's warnings, its manual page renders
# cleanly, it installs and uninstalls, and its static build needs no library.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../../scripts/lib.sh"

cd "$top"
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

make -s lint-tool

warnings=$(man --warnings -l tools/rdma-caps/rdma-caps.8 2>&1 >"$root/manual")
[ -z "$warnings" ] || die "$warnings"

make -s install-tool DESTDIR="$root/a b" PREFIX=/opt
commands=$("$root/a b/opt/bin/rdma-caps" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\)/\1/p')
[ "$(wc -l <<<"$commands")" -ge 10 ] || die "--help lists these commands: $commands"
while read -r synopsis; do
	grep -qF "$synopsis" "$root/manual" || die "the manual page lacks '$synopsis'"
done <<<"$commands"

[ "$(find "$root/a b" -type f | wc -l)" = 3 ] || die "install-tool did not install three files"
make -s uninstall-tool DESTDIR="$root/a b" PREFIX=/opt
[ -z "$(find "$root/a b" -type f)" ] || die "uninstall-tool left a file"

make -s tool-static
[[ $(readelf -d build/tool/rdma-caps-static) != *NEEDED* ]] || die "the static build needs a library"
build/tool/rdma-caps-static --help | grep -q Examples
