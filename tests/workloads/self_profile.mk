# SPDX-License-Identifier: MIT
$(WORKLOAD)/self_profile: $(LIBPROFCTL)

# The example as a user builds it: against an installed library, through pkg-config.
STAGE := $(CURDIR)/$(WORKLOAD)/stage
WORKLOADS += $(WORKLOAD)/installed_phase

$(WORKLOAD)/installed_phase: examples/phase.c $(LIBPROFCTL)
	@echo '  CCLD     $@'
	@rm -rf '$(STAGE)'
	@$(MAKE) -s -C $(BUILD)/user install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA \
		DESTDIR='$(STAGE)' prefix=/usr/local libdir=/usr/local/lib >'$@.log' 2>&1 || \
		{ cat '$@.log'; exit 1; }
	@$(CC) $(CFLAGS) -o $@ $< -Wl,-rpath,'$$ORIGIN/stage/usr/local/lib' $$( \
		PKG_CONFIG_SYSROOT_DIR='$(STAGE)' PKG_CONFIG_LIBDIR='$(STAGE)/usr/local/lib/pkgconfig' \
		pkg-config --cflags --libs profctl)
