# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Whole kernel trees with the series, for check.sh and build.sh.

# shellcheck source=scripts/debian-kernel.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/debian-kernel.sh"

source=$("$top/scripts/kernel.sh" source-7.3)
series=$cache/series-${source##*/source-}
patches=("$top"/build/patches/0*.patch)
[ -e "${patches[0]}" ] || die 'there is no series yet: run "make patches"'

link_source()
{
	cp -al "$source"/. .
}

# patched_files PATCH...
patched_files()
{
	[ $# = 0 ] || sed -n 's|^+++ b/||p' "$@" | sort -u
}

# make_tree DIR PATCH...: DIR becomes the source with just those patches.  Its files are
# links to the cached ones, so they are replaced and never written to.  A file whose
# text stays the same keeps its time.
make_tree()
{
	local dir=$1 scratch=$1.new file files

	once "$dir" link_source
	rm -rf "$scratch"
	mkdir "$scratch"
	mapfile -t files < <({ patched_files "${patches[@]}" && cat "$dir.files" 2>/dev/null; } | sort -u)
	printf '%s\n' "${files[@]}" >"$dir.files"
	for file in "${files[@]}"; do
		[ ! -e "$source/$file" ] || (cd "$source" && cp --parents -t "$scratch" "$file")
	done
	[ $# = 1 ] || grep -l '^diff --git' "${@:2}" | xargs -rd '\n' cat | patch -s -F0 -p1 -d "$scratch"
	for file in "${files[@]}"; do
		if [ ! -e "$scratch/$file" ]; then
			rm -f "$dir/$file"
		elif ! cmp -s "$scratch/$file" "$dir/$file"; then
			mv "$scratch/$file" "$dir/$file"
			touch "$dir/$file"
		fi
	done
	rm -r "$scratch"
}
