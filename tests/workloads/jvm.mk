# SPDX-License-Identifier: MIT
WORKLOADS += $(if $(JDK_CFLAGS),$(WORKLOAD)/java/Work.class)

$(WORKLOAD)/java/Work.class: tests/data/jvm/Work.java
ifneq ($(JDK_CFLAGS),)
	@echo '  JAVAC    $@'
	@javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -g -d $(@D) $<
endif
