#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "make test" runs on Linux 6.12 only.
# versions: others
exec "$(dirname "$0")/../suites/23-selftests-pcid.sh"
