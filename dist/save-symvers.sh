#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# save-symvers.sh DIR: DKMS discards Module.symvers, which ULPs are built against.

exec install -m 644 Module.symvers "$1"
