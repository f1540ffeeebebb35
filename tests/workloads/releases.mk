# SPDX-License-Identifier: MIT
# For a test's "needs:". These are no files: the script knows what it has built already.
$(WORKLOAD)/released-programs $(WORKLOAD)/released-modules: $(WORKLOAD)/released-%:
	@tests/build-releases $*
