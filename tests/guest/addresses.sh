#!/bin/bash
# SPDX-License-Identifier: MIT
# The addresses of data with the module.
# guest: newest
. tests/lib/recording.sh
. "$ROOT/tests/lib/addresses.sh"
finish
