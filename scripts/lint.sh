#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lint.sh [FILE]...: checkpatch and kernel-doc on C, shellcheck on shell, perlcritic on
# Perl, and pyflakes and mypy on Python.
# Without arguments, on every such file of the project.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$top"
source=$(scripts/kernel.sh source-6.12)
files=("$@")
[ $# != 0 ] || mapfile -t files < <(find . \( -name .git -o -name build \) -prune -o \
	-type f ! -name '*.mod.c' -printf '%P\n' | sort)

c=() shell=() perl=() python=()
for file in "${files[@]}"; do
	case $file in
	*.[ch]) c+=("$file") ;;
	*.py) python+=("$file") ;;
	*.pl) perl+=("$file") ;;
	*.sh | *.bash) shell+=("$file") ;;
	*) ! head -n 1 "$file" | grep -qaE '^#!.*sh$' || shell+=("$file") ;;
	esac
done

status=0
if [ ${#c[@]} != 0 ]; then
	# checkpatch's own test of the licence tag needs the kernel's git tree.
	grep -L 'SPDX-License-Identifier: .*GPL-2.0' "${c[@]}" | sed 's/$/: no licence tag/' | grep . &&
		status=1
	printf '%s\0' "${c[@]}" | xargs -0 -n 10 -P "$(nproc)" \
		"$source/scripts/checkpatch.pl" --strict --no-tree --terse --no-summary --show-types -f ||
		status=1
	"$source/scripts/kernel-doc" -none -Wall -Werror "${c[@]}" || status=1
fi
[ ${#shell[@]} = 0 ] || shellcheck -x "${shell[@]}" || status=1
[ ${#perl[@]} = 0 ] || perlcritic --noprofile --quiet "${perl[@]}" || status=1
if [ ${#python[@]} != 0 ]; then
	pyflakes3 "${python[@]}" || status=1
	/usr/bin/mypy --check-untyped-defs --no-error-summary --cache-dir build/mypy "${python[@]}" || status=1
fi
exit $status
