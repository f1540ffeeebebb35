#!/bin/bash
# SPDX-License-Identifier: MIT
# The views data and instructions with the module, as a rule on an emulated CPU.
# guest: quick
# suite: long
. tests/lib/recording.sh
. "$ROOT/tests/lib/fields-recorded.sh"
finish
