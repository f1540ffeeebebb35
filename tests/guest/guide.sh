#!/bin/bash
# SPDX-License-Identifier: MIT
# suite: long
# guest: quick
# timeout: 300
# The commands of the guide that need the module. host/guide.sh has the others.
. tests/lib/guide.sh

follow 'What happened a minute ago?' '' '' '' '' \
	'^ +[0-9:]{8} .* objdump +[0-9.]+% ' \
	' objdump +objdump -d /usr/bin/tar$' \
	''
finish
