/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting instructions. Under "guest.sh -i" each takes one nanosecond of the
 * guest's time, so the clock is the counter.
 */
#ifndef RDMA_CAPS_BENCH_H
#define RDMA_CAPS_BENCH_H

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/printk.h>
#include <linux/timekeeping.h>

#define BENCH_TRIES	5

/* The least of several tries, so that an interrupt is not counted. */
#define bench_loop(rounds, ...) ({						\
	u64 __best = U64_MAX, __start;						\
	unsigned int __try, __left, __rounds = (rounds);			\
										\
	for (__try = 0; __try < BENCH_TRIES; __try++) {				\
		__start = ktime_get_ns();					\
		for (__left = __rounds; __left; __left--) {			\
			/* Nothing is carried over from the last round. */	\
			barrier();						\
			__VA_ARGS__;						\
		}								\
		__best = min(__best, ktime_get_ns() - __start);			\
	}									\
	DIV_ROUND_CLOSEST_ULL(__best, __rounds);				\
})

/* Log what one run of the statement costs, net of the loop, for measure() in lib.sh. */
#define bench(name, rounds, ...)						\
	pr_info("bench: %s %llu\n", name, bench_loop(rounds, __VA_ARGS__) - bench_loop(1000))

/* Make the compiler produce @value, or test and branch on @condition, at no further cost. */
#define bench_use(value)	({ asm volatile("" : : "r"(value)); })
#define bench_branch(condition)			\
	do {					\
		if (likely(condition))		\
			asm volatile("");	\
	} while (0)

#endif /* RDMA_CAPS_BENCH_H */
