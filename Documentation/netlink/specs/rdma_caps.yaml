# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: rdma-caps
uapi-header: rdma/rdma_caps_netlink.h

doc: |
  What RDMA ports can do, whether a ULP's needs are met, and which port and GID
  reach a peer. Protocols, capabilities and limits travel by name.

definitions:
  -
    type: const
    name: max-device-len
    doc: The bytes in a device's name.
    value: 63
  -
    type: const
    name: max-name-len
    doc: The bytes in any other name.
    value: 64
  -
    type: const
    name: max-list
    doc: How often an attribute may repeat in a request.
    value: 64
  -
    type: enum
    name: link
    doc: whether a port carries traffic
    entries:
      -
        name: active
        doc: It does.
      -
        name: down
        doc: The link is down.
      -
        name: no-subnet-manager
        doc: The link is up, but no subnet manager has activated the port.

attribute-sets:
  -
    name: rdma-caps
    attributes:
      -
        name: device
        doc: The device's name. It may hold any byte but NUL.
        type: string
        checks:
          max-len: max-device-len
      -
        name: port
        doc: The port's number. A request may leave it out if the device has only one.
        type: u32
      -
        name: protocols
        type: string
        multi-attr: true
      -
        name: default-protocol
        doc: Absent if the port has no protocol.
        type: string
        checks:
          max-len: max-name-len
      -
        name: mgmt-proto
        type: string
        multi-attr: true
      -
        name: capabilities
        doc: Address formats and verbs. In names-get, the management protocols too.
        type: string
        multi-attr: true
      -
        name: ulp
        doc: The name under which a ULP has registered its needs.
        type: string
        checks:
          max-len: max-name-len
      -
        name: required
        doc: Capabilities, all of which the port must have.
        type: string
        multi-attr: true
        checks:
          max-len: max-name-len
      -
        name: any-of
        doc: Capabilities, one of which the port must have.
        type: string
        multi-attr: true
        checks:
          max-len: max-name-len
      -
        name: optional
        doc: Capabilities that the ULP uses where it can.
        type: string
        multi-attr: true
        checks:
          max-len: max-name-len
      -
        name: limit
        doc: |
          In a request, a minimum. In a verdict, one that the port falls short
          of. In a port's record, each limit that it has.
        type: nest
        nested-attributes: limit
        multi-attr: true
      -
        name: ok
        doc: The needs are met, or the endpoints are compatible.
        type: flag
      -
        name: missing
        doc: The required capabilities that the port lacks.
        type: string
        multi-attr: true
      -
        name: missing-any-of
        doc: The whole of any-of, if the port has none of it.
        type: string
        multi-attr: true
      -
        name: granted
        doc: The optional capabilities that the port has, where the needs are met.
        type: string
        multi-attr: true
      -
        name: reason
        doc: Why the answer is what it is, for people.
        type: string
      -
        name: link
        doc: Given only where the needs are met.
        type: u32
        enum: link
      -
        name: dst
        doc: The peer's IPv4 or IPv6 address, as 4 or 16 bytes.
        type: binary
      -
        name: src
        doc: The local address, in the same form.
        type: binary
      -
        name: ifindex
        doc: The netdev. It is also a link-local address's scope, and gives the partition.
        type: u32
      -
        name: protocol
        type: string
        checks:
          max-len: max-name-len
      -
        name: gid-index
        type: u32
      -
        name: gid
        type: binary
        display-hint: ipv6
      -
        name: netdev
        doc: The name of the netdev that holds the source address, if one does.
        type: string
      -
        name: error
        doc: There is no route or GID, and this says why, for people.
        type: string
      -
        name: cause
        doc: The same, as a fixed word.
        type: string
      -
        name: errno
        doc: The same, as a positive error number.
        type: u32
      -
        name: retry
        doc: The same request may succeed once links and addresses settle.
        type: flag
      -
        name: endpoint
        doc: A port's description, as rdma_endpoint_encode() writes it.
        type: binary
        display-hint: hex
      -
        name: mtu
        doc: The active MTU in bytes, on a port that has LIDs.
        type: u32
      -
        name: pkey
        doc: The P_Key in use, with its membership bit.
        type: u32
      -
        name: pkey-index
        type: u32
      -
        name: fallback
        doc: |
          1 if the converted RDMA CM may use the other RoCE version for a peer
          that answers only on that. Absent from a port that cannot.
        type: u32
        checks:
          max: 1
  -
    name: limit
    attributes:
      -
        name: name
        doc: |
          send-sge, recv-sge, wr, fast-reg-pages, read-depth, responder-depth,
          read-sge, cqe or srq-wr.
        type: string
        checks:
          max-len: max-name-len
      -
        name: wanted
        type: u32
      -
        name: actual
        doc: In replies only.
        type: u32

# No command has both "do" and "dump": before Linux 6.2 each has one entry in the table.
operations:
  list:
    -
      name: port-get
      doc: Each port's record, or that of a device's ports, or of one port.
      attribute-set: rdma-caps
      dump:
        request:
          attributes: [ device, port ]
        reply: &port-reply
          attributes: [ device, port, protocols, default-protocol, mgmt-proto, capabilities,
                        limit, mtu, fallback ]
    -
      name: port-set
      doc: |
        Change a port's default protocol or its fallback, from the device's own
        network namespace. Without either, only check that this is allowed.
      attribute-set: rdma-caps
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ device, port, default-protocol, fallback ]
        reply: *port-reply
    -
      name: names-get
      doc: Every protocol and capability that the kernel knows.
      attribute-set: rdma-caps
      do:
        reply:
          attributes: [ protocols, capabilities ]
    -
      name: ulp-get
      doc: The name of each registered declaration. Several may share one.
      attribute-set: rdma-caps
      dump:
        reply:
          attributes: [ ulp ]
    -
      name: check
      doc: |
        Each port's verdict, on a registered ULP or on the needs in the request.
        Of a ULP's several declarations, the one that comes nearest counts.
      attribute-set: rdma-caps
      dump:
        request:
          attributes: [ device, port, ulp, required, any-of, optional, limit ]
        reply:
          attributes: [ device, port, protocols, link, ok, missing, missing-any-of, limit,
                        granted, reason ]
    -
      name: route-get
      doc: The port and source GID that reach an address, or why none does.
      attribute-set: rdma-caps
      do:
        request:
          attributes: [ dst, src, ifindex, protocol ]
        reply: &route-reply
          attributes: [ device, port, protocol, reason, gid-index, gid, ifindex, netdev,
                        pkey, pkey-index, error, cause, errno, retry ]
    -
      name: gid-get
      doc: Each port's best GID in this network namespace, or why it has none.
      attribute-set: rdma-caps
      dump:
        request:
          attributes: [ device, port, ifindex ]
        reply: *route-reply
    -
      name: endpoint-get
      doc: A description of a port at its best GID, or why it has none.
      attribute-set: rdma-caps
      do:
        request:
          attributes: [ device, port, ifindex ]
        reply:
          attributes: [ device, port, endpoint, error, cause, errno, retry ]
    -
      name: match
      doc: Whether a port, as the initiator, is compatible with a peer's endpoint.
      attribute-set: rdma-caps
      do:
        request:
          attributes: [ device, port, ifindex, endpoint ]
        reply:
          attributes: [ device, port, ok, reason, error, cause, errno, retry ]
