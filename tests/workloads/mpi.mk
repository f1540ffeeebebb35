# SPDX-License-Identifier: MIT
# Each program is built for both kinds of MPI, as NAME.openmpi and NAME.mpich.
MPI_PROGRAMS := $(addprefix $(WORKLOAD)/mpi-,calls patterns fortran-77 fortran-90 fortran-2008)
WORKLOADS := $(filter-out $(MPI_PROGRAMS),$(WORKLOADS))
WORKLOADS += $(MPI_PROGRAMS:=.openmpi) $(MPI_PROGRAMS:=.mpich)
X86_WORKLOADS += %.openmpi %.mpich

define mpi_rules
$$(WORKLOAD)/mpi-%.$1: tests/workloads/mpi-%.c $2
	$$(call link,mpicc.$1 $$(CPPFLAGS) $$(CFLAGS))

$$(WORKLOAD)/mpi-fortran-%.$1: tests/workloads/mpi-fortran.F90 $2
	$$(call link,mpifort.$1 -g -O0 -DBINDING=$$*)
endef

$(eval $(call mpi_rules,openmpi))
$(eval $(call mpi_rules,mpich,$(WORKLOAD)/mpi_yield.o))

$(WORKLOAD)/mpi_yield.o: tests/lib/mpi_yield.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -c)

$(WORKLOAD)/mpi-ranks: $(BUILD)/user/libinternal.a
$(WORKLOAD)/mpi-ranks: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/mpi-ranks: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)
