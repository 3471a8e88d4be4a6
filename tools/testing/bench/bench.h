/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting instructions. Under "guest.sh -i" each takes one nanosecond of the
 * guest's time, so the clock is the counter.
 */
#ifndef RDMA_CAPS_BENCH_H
#define RDMA_CAPS_BENCH_H

#include <linux/bitops.h>
#include <linux/math.h>
#include <linux/printk.h>
#include <linux/sort.h>
#include <linux/timekeeping.h>
#include <rdma/ib_verbs.h>

#define BENCH_SAMPLES	15

static const char *bench_wanted;
static struct ib_device *bench_found;

static inline int bench_offer(struct ib_device *device)
{
	if (!strcmp(dev_name(&device->dev), bench_wanted) && ib_device_try_get(device))
		bench_found = device;
	/* The client keeps no device, so it needs no remove(). */
	return -EOPNOTSUPP;
}

/* The device of that name, for ib_device_put(), or NULL. Linux 7.3 has no such look-up. */
static inline struct ib_device *bench_get_device(const char *name)
{
	struct ib_client client = { .name = "bench", .add = bench_offer };

	bench_wanted = name;
	bench_found = NULL;
	if (!ib_register_client(&client))
		ib_unregister_client(&client);
	return bench_found;
}

static inline int bench_compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/*
 * Log the quartiles of @samples as "@name.@side", for kunit/guest/bench.sh. Each is
 * the least of @tries counts, which leaves out the calls that had to refill an allocator.
 */
static inline void bench_log(const char *name, const char *side, int *counts, int samples,
			     int tries)
{
	for (int i = 0; i < samples; i++) {
		sort(&counts[i * tries], tries, sizeof(*counts), bench_compare, NULL);
		counts[i] = counts[i * tries];
	}
	sort(counts, samples, sizeof(*counts), bench_compare, NULL);
	pr_info("bench: %s.%s %d %d %d\n", name, side, counts[samples / 4], counts[samples / 2],
		counts[samples * 3 / 4]);
}

/* While another task waits for the CPU, preempt_enable() takes a longer path. */
static inline u64 bench_start(void)
{
	cond_resched();
	return ktime_get_ns();
}

#define bench_loop(rounds, ...) ({					\
	u64 __start = bench_start();					\
									\
	for (unsigned int __left = (rounds); __left; __left--) {	\
		/* Nothing is carried over from the last round. */	\
		barrier();						\
		__VA_ARGS__;						\
	}								\
	(int)(ktime_get_ns() - __start);				\
})

/* What one run of the statement costs, net of the loop and of reading the clock. */
#define bench_count(rounds, ...) ({					\
	const int __rounds = (rounds);					\
	int __net = bench_loop(__rounds, __VA_ARGS__);			\
									\
	__net -= bench_loop(__rounds);					\
	DIV_ROUND_CLOSEST(__net, __rounds);				\
})

/* Count a statement that mainline has no equal of. */
#define bench(name, rounds, ...) ({					\
	int __samples[BENCH_SAMPLES];					\
									\
	for (int __i = 0; __i < BENCH_SAMPLES; __i++)			\
		__samples[__i] = bench_count(rounds, __VA_ARGS__);	\
	bench_log(name, "ours", __samples, BENCH_SAMPLES, 1);		\
})

/*
 * Count two ways to one answer. What follows them runs after each try, uncounted.
 *
 * An object costs more as its number rises, so the side that ran first would look
 * cheaper. They take turns, in the order ABBA BAAB..., which no drift or cycle favours.
 */
#define bench_pair(name, tries, rounds, mainline, ours, ...) ({			\
	static int __counts[2][BENCH_SAMPLES * (tries)];			\
	const int __total = ARRAY_SIZE(__counts[0]), __each = (rounds);		\
	const int __tries = __total / BENCH_SAMPLES;				\
	const char *__name = (name);						\
										\
	for (int __i = 0; __i < 2 * __total; __i++) {				\
		if (hweight32(__i) % 2)						\
			__counts[1][__i / 2] = bench_count(__each, ours);	\
		else								\
			__counts[0][__i / 2] = bench_count(__each, mainline);	\
		__VA_ARGS__;							\
	}									\
	bench_log(__name, "mainline", __counts[0], BENCH_SAMPLES, __tries);	\
	bench_log(__name, "ours", __counts[1], BENCH_SAMPLES, __tries);		\
})

/* A warning fails the guest, and so the run. */
#define bench_agree(name, same)	WARN(!(same), "%s: the two sides answer differently\n", name)

/* Make the compiler produce @value, or test and branch on @condition, at no further cost. */
#define bench_use(value)	({ asm volatile("" : : "r"(value)); })
#define bench_branch(condition)			\
	do {					\
		if (likely(condition))		\
			asm volatile("");	\
	} while (0)

#endif /* RDMA_CAPS_BENCH_H */
