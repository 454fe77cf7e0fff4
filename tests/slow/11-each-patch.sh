#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The series compiles after each patch. 11-lint-kernel.sh shows that for Linux 6.12.
# versions: others
. "$(dirname "$0")/../lib/suite.sh"

"$TOP/tools/series/compile" | relay_tap "each patch alone"
finish
