#!/bin/bash
# SPDX-License-Identifier: MIT
# What tests/host/page.sh checks in Chromium, in Firefox.
# timeout: 600
exec tests/host/page.sh firefox
