#!/bin/bash
# SPDX-License-Identifier: MIT
# The page's figures beside those of the command line, for real profiles from perf events.
# timeout: 900
. tests/lib/page_profiles.sh
. tests/lib/perf.sh
set -e

record_regex_compiler
record_node node 100
record_node node-wall 30 --wall
check_figures g++.pprof node.pprof node-wall.pprof
