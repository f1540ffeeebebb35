# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests and benchmarks of --mpi. Ranks run on this machine, talk through shared memory, and
# yield when they are idle.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated
export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm

# check_slow_rank KIND PATTERN CALL: records a pattern of mpi-patterns, with ticks.
# shellcheck disable=SC2154 # run() sets err
check_slow_rank() {
	local name="$1, $2"

	run profctl record --mpi -- "mpirun.$1" -n 4 "$WORKLOADS/mpi-patterns.$1" "$2" 400
	assert_status "$name: it is recorded with ticks" 0
	assert_matches "$name: the summary names the slow rank and its function" "$err" \
		"^Waited .* for rank 2, most of all in $3; meanwhile it ran refine_mesh"
	view imbalance --own
	assert_equal "$name: so does imbalance" \
		"$(csv_cell imbalance.csv max_in function=refine_mesh members=1)" 'rank 2'
	view functions --own --label rank=2
	assert_near "$name: its ticks carry its rank" \
		"$(csv_cell functions.csv self_ns function=refine_mesh)" 400000000 30
	view functions
	view ledger
	assert_equal "$name: no tick is lost" "$(csv_sum functions.csv self)" \
		"$(($(csv_cell ledger.csv ticks name=taken) - $(csv_cell ledger.csv ticks name=idle)))"
}
