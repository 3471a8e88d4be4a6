#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# manual.sh: build the manual into build/manual/html.  Any warning is an error.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

source=$("$top/scripts/kernel.sh" source-6.12)
out=$top/build/manual

mkdir -p "$out"
# kernel-doc is a Sphinx extension in the kernel's tree; -C spares us a conf.py.
srctree=$top PYTHONPATH=$source/Documentation/sphinx PYTHONDONTWRITEBYTECODE=1 \
	/usr/bin/sphinx-build -q -W --keep-going -E -C -D project=rdma-caps -D extensions=kerneldoc \
	-D kerneldoc_bin="$source/scripts/kernel-doc" -D kerneldoc_srctree="$top" \
	-D primary_domain=c -D highlight_language=none -d "$out/doctrees" \
	"$top/Documentation" "$out/html"
