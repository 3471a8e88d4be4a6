#!/usr/bin/perl
# SPDX-License-Identifier: GPL-2.0
# edit.pl VERB FILE [ARGUMENT]: change one place in FILE, and fail unless exactly one fits.
#
#   write FILE             make it the text on standard input
#   after FILE REGEX       put the text after the line that matches,
#   after-if FILE REGEX    after that line and the next,
#   before FILE REGEX      before it,
#   replace FILE REGEX     or in its place
#   above FILE NAME        put the text above that definition,
#   redefine FILE NAME     or in its place
#   recomment FILE REGEX   put the text in place of the comment that matches
#
# The text is a template, through which the module's sources get into the series:
#
#   @take FILE NAME        the paragraph of our FILE that defines NAME, with its comment
#   @static FILE NAME      likewise, as a static function without kernel-doc
#   @lines FILE REGEX      the lines that match
#   @needs FILE MACRO VAR  the declaration MACRO, as the constant VAR
#   @edit s/OLD/NEW/       change what was last taken; it must match
#   @if WORD ... @end      only once $STAGES has that word

use strict;
use warnings;

sub slurp
{
	open(my $in, '<', $_[0]) or die "$_[0]: $!\n";
	local $/;
	return <$in>;
}

# Each ends with its blank line, and a body in braces is never split.
sub paragraphs
{
	my ($in_body, @all) = (0, '');

	for (split /^/, $_[0]) {
		$all[-1] .= $_;
		$in_body = 1 if /^(\S.*)?\{\s*$/;
		$in_body = 0 if /^\}/;
		push @all, '' if /^$/ && !$in_body;
	}
	return @all;
}

sub only
{
	my ($what, @found) = @_;

	die "$what fits " . @found . " places, not one\n" if @found != 1;
	return $found[0];
}

sub definition
{
	my ($file, $name) = @_;
	my $defines = qr/^(\#define\ $name\b | (struct|enum)\ $name\ \{ |
			  (?!EXPORT)(?:[\w}][^\n(]*\b)?$name(\(|\[|\ =))/mx;
	my @found = grep { /$defines/ } paragraphs(slurp($file));

	# A function may have a prototype too.
	return only("$file: $name", @found > 1 ? grep { /^\{/m } @found : @found);
}

sub take
{
	my ($verb, $file, $name, $variable) = @_;
	my $text;

	$file = "$ENV{top}/$file" if $file !~ m{^/};
	return join('', grep { /$name/ } split /^/, slurp($file)) || die "$file lacks $name\n"
		if $verb eq 'lines';

	$text = definition($file, $name) =~ s/\n\n$/\n/r;
	if ($verb eq 'static') {
		$text =~ s{\A/\*\*.*?\*/\n}{}s;
		$text =~ s/^EXPORT_SYMBOL.*\n//m;
		$text =~ s/^(static )?(inline )?(?=\w.*\b$name\()/static /m;
		$text =~ s/^(static [^(\n]*\()(.*,\n)\s+/$1 . $2 . indent(length $1)/me;
	} elsif ($verb eq 'needs') {
		$text =~ s/\s*\\$//mg;
		$text =~ s/^#define $name\S*/static const struct rdma_needs $variable =/m;
		$text =~ s/^\}$/};/m;
	}
	return $text;
}

sub indent
{
	return "\t" x ($_[0] / 8) . ' ' x ($_[0] % 8);
}

sub render
{
	my ($skip, @parts) = (0);

	for my $line (<STDIN>) {
		my ($verb, $rest) = $line =~ /^@([a-z]+) ?(.*)/;

		$verb //= '';
		if ($verb eq 'if' || $verb eq 'end') {
			$skip = $verb eq 'if' && ($ENV{STAGES} // '') !~ /\b$rest\b/;
		} elsif ($skip) {
			next;
		} elsif ($verb eq 'edit') {
			## no critic (ProhibitStringyEval): the template gives a whole s///
			eval "\$parts[-1] =~ $rest" or die "$rest does not fit: $@\n$parts[-1]";
		} else {
			push @parts, $verb ? take($verb, split ' ', $rest, $verb eq 'lines' ? 2 : 3) : $line;
		}
	}
	return join '', @parts;
}

my ($verb, $file, $place) = @ARGV;
my $new = render();
my $text = $verb eq 'write' ? $new : slurp($file);
my %OFFSETS = ('before' => 0, 'replace' => 0, 'after' => 1, 'after-if' => 2);

if (exists $OFFSETS{$verb}) {
	my @lines = split /^/, $text;
	my $at = only("$file: $place", grep { $lines[$_] =~ /$place/ } 0 .. $#lines);

	splice @lines, $at + $OFFSETS{$verb}, $verb eq 'replace', $new;
	$text = join '', @lines;
} elsif ($verb =~ /^(above|redefine)$/) {
	my $old = definition($file, $place);

	$new .= "\n" if $new;
	substr($text, index($text, $old), $verb eq 'above' ? 0 : length $old) = $new;
} elsif ($verb eq 'recomment') {
	my $old = only("$file: $place", grep { /$place/ } $text =~ m{^[ \t]*/\*.*?\*/\n}msg);

	substr($text, index($text, $old), length $old) = $new;
} elsif ($verb ne 'write') {
	die "no verb '$verb'\n";
}

open(my $out, '>', $file) or die "$file: $!\n";
print $out $text;
close($out) or die "$file: $!\n";
