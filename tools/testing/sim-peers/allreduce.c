// SPDX-License-Identifier: GPL-2.0
/* Sum vectors of several lengths over all ranks, and check every element. */

#include <mpi.h>
#include <stdio.h>

#define LONGEST 65536

int main(int argc, char **argv)
{
	static long own[LONGEST], sum[LONGEST];
	int rank, ranks;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (int length = 1; length <= LONGEST; length *= 16) {
		for (long i = 0; i < length; i++)
			own[i] = (i + length) << rank;
		MPI_Allreduce(own, sum, length, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
		for (long i = 0; i < length; i++)
			if (sum[i] != (i + length) * ((1 << ranks) - 1))
				MPI_Abort(MPI_COMM_WORLD, 1);
	}
	printf("rank %d of %d has the right sums\n", rank, ranks);
	return MPI_Finalize();
}
