#!/usr/bin/perl
# SPDX-License-Identifier: GPL-2.0
# statement.pl DRIVER FUNCTION [one-mode]: print that driver's rows of quirks[], in
# rules/derive.c, as its query_protocol().  Standard input has a comment for each row
# that changes a kernel ULP's record, or "-" for a row about older kernels.
#
# statement.pl: list the drivers that have such rows.

use strict;
use warnings;

my %CONDITIONS = (
	FACT_ROCE	=> 'attr->protocols & RDMA_PROTOS_ROCE',
	ON_IWARP	=> 'attr->protocols & BIT(RDMA_PROTO_IWARP)',
	# The driver has what is cleared on no other port.
	FACT_IB_TRANSPORT => '',
	FACT_LIDS	=> '',
);
my %EXCEPTIONS = (
	FACT_UD_TSO	=> '!(ibdev->attrs.kernel_cap_flags & IBK_UD_TSO)',
	FACT_PROGRAM	=> '',
);

my ($driver, $function, $one_mode) = @ARGV;
my @comments = $driver ? map { s/\n//r } <STDIN> : ();

open(my $in, '<', "$ENV{top}/drivers/infiniband/caps/rules/derive.c") or die "derive.c: $!\n";
my @rows = grep { /\.(set|clear) =/ && !/,\s*FACT_PROGRAM,/ }
	   do { local $/; <$in> } =~ /^\t\{ \w+_DRIVER_(.*?) \},$/msg;
if (!$driver) {
	print lc(s/,.*//sr), "\n" for @rows;
	exit;
}
@rows = grep { /^\U$driver\E,/ } @rows;
die "$driver has " . @rows . " quirks, and " . @comments . " comments\n" if @rows != @comments;

print "static int $function(struct ib_device *ibdev, u32 port_num,\n";
my $column = length "static int $function(";
print "\t" x ($column / 8), ' ' x ($column % 8), "struct rdma_protocol_attr *attr)\n{\n";
for my $row (@rows) {
	my $comment = shift @comments;
	my ($on) = $row =~ /,\s*(\w+)/;
	my ($unless) = $row =~ /\.unless = (\w+)/;
	my ($action, $bits) = $row =~ /\.(set|clear) = ([\w |]+)/;

	next if $comment eq '-';
	my @tests = ($one_mode ? '' : $CONDITIONS{$on}, $unless ? $EXCEPTIONS{$unless} : '');
	die "$driver: cannot express { $row }\n"
		if grep({ !defined } @tests) || grep({ $_ } @tests) > 1 ||
		   ($action eq 'set' ? !$CONDITIONS{$on} : $bits =~ /\|/);
	print "\t/* $comment */\n";
	print "\tif ($_)\n\t" for grep { $_ } @tests;
	print "\tattr->verbs ", $action eq 'set' ? '|= ' : '&= ~', "$bits;\n\n";
}
print "\treturn 0;\n}\n";
