# SPDX-License-Identifier: MIT
# For a test's "needs:". These are no files: the script knows what it has built already.
$(addprefix $(WORKLOAD)/released-,programs modules packages): $(WORKLOAD)/released-%:
	@tests/build-releases $*
