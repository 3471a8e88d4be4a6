# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for rdma-caps(8).

# _rdma_caps_offer WORD...: names are data, which "compgen -W" would expand.
_rdma_caps_offer()
{
	local word quoted

	for word; do
		printf -v quoted %q "$word"
		if [[ $word = "$typed"* || $quoted = "$typed"* ]]; then
			COMPREPLY+=("$before$quoted")
		fi
	done
}

_rdma_caps_ports()
{
	local path

	for path in /sys/class/infiniband/*/ports/*; do
		[ -e "$path" ] || continue
		path=${path#/sys/class/infiniband/}
		_rdma_caps_offer "${path%/ports/*}/${path##*/}"
	done
}

# _rdma_caps_names ulps|capabilities|protocols: the tool lists them when it gets a wrong one.
_rdma_caps_names()
{
	local names

	IFS=', ' read -ra names < <("${COMP_WORDS[0]}" check '?' 2>&1 | sed -n "s/.*the $1 are //Ip")
	_rdma_caps_offer "${names[@]}"
}

_rdma_caps()
{
	local typed=$2 before='' word words=() netdevs

	COMPREPLY=()
	if [[ $typed = -* ]]; then
		_rdma_caps_offer --json --pretty --details -4 -6 --capable --runtime --no-module \
			--version --help
		return
	fi
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word = -* ]] || words+=("$word")
	done

	[ "${words[0]-}" != probe ] || words[0]=route
	case ${words[0]-}:${#words[@]}:$3 in
	:*)
		_rdma_caps_offer show check route probe gid set endpoint env match restore sync help ;;
	show:1:* | endpoint:1:* | match:1:* | check:2:*)
		_rdma_caps_ports ;;
	env:1:*)
		_rdma_caps_offer nccl ucx perftest ;;
	check:1:*)
		before=${typed%"${typed##*,}"} typed=${typed##*,}
		_rdma_caps_names ulps
		_rdma_caps_names capabilities
		_rdma_caps_names protocols
		[ -n "$before" ] || _rdma_caps_ports ;;
	set:2:*)
		_rdma_caps_offer default fallback ;;
	set:3:fallback)
		_rdma_caps_offer on off ;;
	set:3:*)
		_rdma_caps_names protocols
		_rdma_caps_offer auto ;;
	route:*:protocol | gid:*:protocol)
		_rdma_caps_names protocols ;;
	set:1:*)
		_rdma_caps_ports
		_rdma_caps_offer all ;;
	gid:*)
		_rdma_caps_ports
		_rdma_caps_offer all protocol ;;
	route:*:dev)
		netdevs=(/sys/class/net/*)
		_rdma_caps_offer "${netdevs[@]##*/}" ;;
	route:1:* | route:*:from) ;;
	route:*)
		_rdma_caps_offer from dev protocol ;;
	esac
}

complete -F _rdma_caps rdma-caps
