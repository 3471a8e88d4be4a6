# SPDX-License-Identifier: GPL-2.0
"""port_get.py HEADER DEVICE-INDEX PORT: print a port's two tables from RDMA netlink.

The attributes have no fixed numbers until the series is merged, so HEADER gives them.
"""

import re
import socket
import struct
import sys

NETLINK_RDMA, NLM_F_REQUEST, RDMA_NL_NLDEV, CMD_PORT_GET = 20, 1, 5, 5


def numbers(header):
    text = re.sub(r'/\*.*?\*/', '', open(header).read(), flags=re.S)
    found: dict[str, int] = {}
    number = -1
    for member in re.findall(r'enum rdma_nldev_attr {(.*?)}', text, re.S)[0].split(','):
        name, _, same_as = map(str.strip, member.partition('='))
        number = found[name] = found[same_as] if same_as else number + 1
    return {name.removeprefix('RDMA_NLDEV_ATTR_'): number for name, number in found.items()}


def attributes(data):
    while data:
        length, kind = struct.unpack_from('HH', data)
        yield kind & 0x3fff, data[4:length]
        data = data[(length + 3) & ~3:]


attr = numbers(sys.argv[1])
body = struct.pack('HHIHHI', 8, attr['DEV_INDEX'], int(sys.argv[2]), 8, attr['PORT_INDEX'], int(sys.argv[3]))
bus = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_RDMA)
bus.send(struct.pack('IHHII', 16 + len(body), RDMA_NL_NLDEV << 10 | CMD_PORT_GET, NLM_F_REQUEST, 1, 0) + body)
reply = dict(attributes(bus.recv(8192)[16:]))


def names(table, member):
    return [name[:-1].decode() for kind, name in attributes(reply[attr[table]]) if kind == attr[member]]


print(*names('PORT_PROTOCOLS', 'PORT_PROTOCOL_NAME'), '/', *names('PORT_CAPS', 'PORT_CAP_NAME'))
