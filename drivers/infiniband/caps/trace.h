/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdma_caps

#if !defined(RDMA_CAPS_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define RDMA_CAPS_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(rdma_needs_refused,
	    TP_PROTO(const char *ulp, const char *device, u32 port, const char *reason),
	    TP_ARGS(ulp, device, port, reason),
	    TP_STRUCT__entry(__string(ulp, ulp)
			     __string(device, device)
			     __field(u32, port)
			     __string(reason, reason)),
	    TP_fast_assign(compat_assign_str(ulp, ulp);
			   compat_assign_str(device, device);
			   __entry->port = port;
			   compat_assign_str(reason, reason);),
	    TP_printk("%s refuses %s/%u: %s", __get_str(ulp), __get_str(device), __entry->port,
		      __get_str(reason))
);

#endif /* RDMA_CAPS_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
