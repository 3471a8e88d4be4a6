# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2016 # make-patches.sh sets $top and $ulp; other "$" are for Perl and make
# Tests and documentation.

core=drivers/infiniband/core

stage kunit $core/caps{,_test}.c
edit before $core/Makefile '^obj-\$\(CONFIG_INFINIBAND_USER_MAD\)' <<<'obj-$(CONFIG_INFINIBAND_CAPS_KUNIT_TEST) += caps_test.o'
edit before drivers/infiniband/Kconfig '^config INFINIBAND_VIRT_DMA' <<'END'
config INFINIBAND_CAPS_KUNIT_TEST
	tristate "KUnit tests for port capabilities" if !KUNIT_ALL_TESTS
	depends on KUNIT
	default KUNIT_ALL_TESTS
	help
	  Tests of how each port's record is derived and corrected by its
	  driver, and of how a port is held against a ULP's needs. They
	  need no RDMA device.

	  If unsure, say N.

END
commit <<'END'
RDMA/core: Add KUnit tests of records and needs

Check the record of each kind of port, what a driver may and may not
state, and the verdict on each kind of need. The devices are only filled
in and never registered, so the tests need no driver.
END

stage manual Documentation/infiniband/port_capabilities.rst
edit after Documentation/infiniband/index.rst '^ +ipoib$' <<<'   port_capabilities'
commit <<'END'
RDMA: Document port capabilities

Tell the authors of drivers when to implement query_protocol(), and the
authors of ULPs how to declare their needs.
END
