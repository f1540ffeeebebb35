#!/bin/bash
# SPDX-License-Identifier: MIT
# What PostgreSQL and Redis wait for, on the perf engine.
. tests/lib/perf.sh

may_count system || skip_all "$refusal"
# Unlike /tmp, this is not in memory.
DISK=$(mktemp -d -p /var/tmp)
at_exit "rm -rf $DISK"
chmod 777 "$DISK"
. "$ROOT/tests/lib/servers.sh"
finish
