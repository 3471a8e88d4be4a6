# SPDX-License-Identifier: GPL-2.0
# Lay out what kunit/guest/bench.sh prints as the manual's tables, and fail on a missed target.

BEGIN {
	FS = "\t"
	split("42 22 22 15 7", WIDTH, " ")
}

function power_of_ten_below(number, power)
{
	for (power = 1e9; power > number && power > 1e-6; power /= 10)
		;
	return power
}

function with_commas(text)
{
	while (text ~ /^[0-9][0-9][0-9][0-9]/ && match(text, /[0-9][0-9][0-9][0-9](,|$)/))
		text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
	return text
}

function rounded(number, unit, decimals, scale)
{
	decimals = 0
	for (scale = unit; scale < 0.5; scale *= 10)
		decimals++
	return with_commas(sprintf("%." decimals "f", int(number / unit + 0.5) * unit))
}

# The last digit shown is the first that the spread moves, and none finer than unit.
function with_spread(number, spread, unit)
{
	if (spread < unit / 2)
		return rounded(number, unit)
	if (spread > unit)
		unit = power_of_ten_below(spread)
	return rounded(number, unit) " +-" rounded(spread, unit)
}

function median(figure, quartile)
{
	split(figure, quartile, " ")
	return quartile[2]
}

# From the median to the farther quartile.
function spread_of(figure, quartile, below, above)
{
	split(figure, quartile, " ")
	below = quartile[2] - quartile[1]
	above = quartile[3] - quartile[2]
	return below > above ? below : above
}

function count_text(figure)
{
	return with_spread(median(figure), spread_of(figure), 1)
}

# Two digits, except near 1, where a hundredth matters.
function ratio_text(left, right, ratio, spread)
{
	ratio = median(left) / median(right)
	spread = ratio * sqrt((spread_of(left) / median(left)) ^ 2 + \
			      (spread_of(right) / median(right)) ^ 2)
	if (ratio > 0.95 && ratio < 1.05)
		return with_spread(ratio, spread, spread ? 0.001 : 0.01)
	return with_spread(ratio, spread, power_of_ten_below(ratio) / 10)
}

function meets(target, left, right)
{
	if (sub(/^ours<=/, "", target))
		return right <= target + 0
	if (sub(/^<=/, "", target))
		return left / right <= target + 0
	return sub(/^>=/, "", target) && left / right >= target + 0
}

function print_cells(cells, cell, column, line)
{
	split(cells, cell, "\t")
	for (column = 1; column <= columns; column++)
		line = line sprintf("%-" WIDTH[column] "s ", cell[column])
	sub(/ +$/, "", line)
	print line
	fflush()
}

function print_rule(column, cells)
{
	for (column = 1; column <= columns; column++)
		cells = cells sprintf("%0" WIDTH[column] "d\t", 0)
	gsub(/0/, "=", cells)
	print_cells(cells)
}

function end_table()
{
	if (columns) {
		print_rule()
		print ""
	}
}

$1 == "table" {
	end_table()
	columns = $3 == "" ? 2 : 5
	print_rule()
	print_cells($2 "\t" ($3 == "" ? "Ours" : $3 "\t" $4 "\tRatio\tTarget"))
	print_rule()
	next
}

$1 == "row" && columns == 2 {
	print_cells($2 "\t" count_text($3))
	next
}

$1 == "row" {
	target = $5
	if (target != "" && !meets(target, median($3), median($4))) {
		target = target " MISSED"
		missed = 1
	}
	print_cells($2 "\t" count_text($3) "\t" count_text($4) "\t" ratio_text($3, $4) "\t" target)
	next
}

{
	print
}

END {
	end_table()
	exit missed
}
