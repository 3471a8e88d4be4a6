#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: stock
# ulps: nvme srp
# The quick share of "make test-ulps": two converted pairs move data on rxe.

exec bash "$TOP/tools/testing/ulps/data.sh" rxe nvme srp
