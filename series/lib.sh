# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # make-patches.sh sets $top, $ulp and $source
# What the steps are written with.  They run in a git tree of the kernel's RDMA code.

export STAGES=

# edit VERB FILE [ARGUMENT]: see edit.pl.
edit()
{
	perl "$top/series/edit.pl" "$@"
}

# stage WORD FILE...: write our templates of those files again, now with their "@if WORD".
stage()
{
	local file

	STAGES+=" $1"
	for file in "${@:2}"; do
		edit write "$file" <"$top/series/files/$file.in"
	done
}

# rules_of FILE RULE[=SITES]...: print those rules of one of the conversions' patches.
rules_of()
{
	local rule

	for rule in "${@:2}"; do
		RULE=${rule%=*} SITES=${rule#"${rule%=*}"} perl -0ne '
			m{^// Sites: (.*)\n(\@$ENV{RULE}\b.*\n(?:(?!//).*\n)*)}m or die "$ARGV has no rule $ENV{RULE}\n";
			print "// Sites: ", substr($ENV{SITES} || "=$1", 1), "\n$2\n"' "$top/drivers/infiniband/$1"
	done
}

# reflow OLD FILE: spatch breaks lines anywhere, so lay out again what it has broken.
# It also leaves no blank line after a new guard.
reflow()
{
	local ranges

	mapfile -t ranges < <(diff -U0 "$1" "$2" | expand | awk '
		/^@@/ { split($3, new, /[+,]/); line = new[2]; several = new[3] > 1; next }
		/^\+/ && line { if (several || length > 101) print "--lines=" line ":" line; line++ }')
	[ ${#ranges[@]} = 0 ] || clang-format -i "${ranges[@]}" "$2"

	sed -i "$(diff -U1 "$1" "$2" | awk '
		/^@@/ { split($3, new, /[+,]/); line = new[2] - 1; next }
		/^ \t+[a-z]/ && guard && ends { print line "G" }
		/^[-+ ]/ { guard = /^\+/ && (guard || (/^\+\t+if / && !removed)); removed = /^-/
			   ends = /\t(return|continue|goto|\}$)|&= /; line += !removed }')" "$2"
}

# reflowed COMMAND FILE...: run "COMMAND FILE...", which changes them.
reflowed()
{
	local file

	cp --parents -t "$work/before" "${@:2}"
	"$@"
	for file in "${@:2}"; do
		[[ $file = *.h ]] || reflow "$work/before/$file" "$file"
	done
}

apply_step()
{
	apply "$work/step.cocci" "$@"
}

# rules FILE...: apply the semantic patch on standard input, with its counts of sites.
rules()
{
	cat >"$work/step.cocci"
	reflowed apply_step "$@"
}

# ib_verbs.h includes the header that the public patch would add.
apply_public()
{
	spatch --timeout 120 --very-quiet --no-includes --in-place --no-show-diff --max-width 100 \
		-D patch --sp-file "$top/scripts/coccinelle/rdma_caps.cocci" "$@"
	sed -i '\|^#include <rdma/rdma_caps.h>$|d' "$@"
}

# ask_records FILE...: rewrite each test that has one meaning.
ask_records()
{
	reflowed apply_public "$@"
}

# commit: the message is on standard input.
commit()
{
	local message

	message=$(cat)
	say "${message%%$'\n'*}"
	git add -A
	git commit -qm "$message"
}
