# SPDX-License-Identifier: MIT
ifneq ($(shell command -v go),)
WORKLOADS += $(WORKLOAD)/switches
endif

$(WORKLOAD)/switches: tests/workloads/switches.go tests/workloads/switches_c.go
	@echo '  GO       $@'
	@GOCACHE=$(CURDIR)/build/tests/go-cache GOFLAGS=-trimpath CGO_ENABLED=1 CC=$(CC) GOARCH=$(ARM64) \
		go build -ldflags='-s -w' -o $@ $^
