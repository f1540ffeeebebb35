! SPDX-License-Identifier: MIT
! Calls all that the Fortran module has.
program timers
  use, intrinsic :: iso_c_binding, only: c_int64_t
  use profctl
  implicit none
  type(profctl_timer) :: cell
  character(len=20) :: padded
  integer(c_int64_t) :: own, everyone, wall, user, system
  integer :: i, status

  call profctl_timers_set_option('cpu', .true.)
  call profctl_timers_set_option('CPU  ', .true., status)
  if (status /= 0) error stop 'option'
  call profctl_timer_start('forgotten')
  call profctl_timer_stop('forgotten')
  call profctl_timers_reset()

  padded = 'solve'
  cell = profctl_timer_handle('cell')
  call profctl_timer_start(padded)
  !$omp parallel do num_threads(3) schedule(static)
  do i = 1, 30
    call profctl_timer_start(cell)
    call profctl_timer_stop(cell)
  end do
  call profctl_timer_stop('solve')

  call profctl_timers_disable()
  call profctl_timer_start('unseen')
  call profctl_timers_enable()
  call profctl_timer_stop('unseen')

  call profctl_timer_query('unseen', 'calls', own, status=status)
  if (status /= -1 .or. own /= -1) error stop 'query'
  call profctl_timers_stamp(wall, user, system)
  if (wall <= 0 .or. user + system <= 0) error stop 'stamp'
  call profctl_timer_query('cell', 'calls', own)
  call profctl_timer_query('cell', 'calls', everyone, all_threads=.true.)
  print '(i0, 1x, i0)', own, everyone
  call profctl_timers_print()
  call profctl_timers_save('fortran.csv')
end program timers
