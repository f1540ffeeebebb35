! SPDX-License-Identifier: MIT
!
! The timers of libprofctl for Fortran 2003. A compiled module suits only the compiler that made
! it, so compile this file with your program, and link with -lprofctl.
!
! Each subroutine is the function of its name in <profctl.h>. Blanks at the end of a string do not
! count. The optional STATUS is 0, or -1 for a failure.
module profctl
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: profctl_timer, profctl_timer_handle, profctl_timer_start, profctl_timer_stop
  public :: profctl_timer_query, profctl_timers_set_option, profctl_timers_stamp
  public :: profctl_timers_enable, profctl_timers_disable, profctl_timers_reset
  public :: profctl_timers_save, profctl_timers_print

  type :: profctl_timer
    private
    type(c_ptr) :: handle = c_null_ptr
  end type profctl_timer

  ! Both take a name or a handle.
  interface profctl_timer_start
    module procedure start_name, start_handle
  end interface profctl_timer_start

  interface profctl_timer_stop
    module procedure stop_name, stop_handle
  end interface profctl_timer_stop

  interface
    integer(c_int) function c_start(name, length) bind(c, name='profctl_timer_start_n')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end function c_start

    integer(c_int) function c_stop(name, length) bind(c, name='profctl_timer_stop_n')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end function c_stop

    type(c_ptr) function c_handle(name) bind(c, name='profctl_timer_handle')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function c_handle

    integer(c_int) function c_start_handle(timer) bind(c, name='profctl_timer_start_handle')
      import
      type(c_ptr), value :: timer
    end function c_start_handle

    integer(c_int) function c_stop_handle(timer) bind(c, name='profctl_timer_stop_handle')
      import
      type(c_ptr), value :: timer
    end function c_stop_handle

    integer(c_int) function c_query(name, figure, flags, amount) bind(c, name='profctl_timer_query')
      import
      character(kind=c_char), intent(in) :: name(*), figure(*)
      integer(c_int), value :: flags
      integer(c_int64_t), intent(inout) :: amount
    end function c_query

    integer(c_int) function c_set_option(name, on) bind(c, name='profctl_timers_set_option')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: on
    end function c_set_option

    integer(c_int) function c_enable() bind(c, name='profctl_timers_enable')
      import
    end function c_enable

    integer(c_int) function c_disable() bind(c, name='profctl_timers_disable')
      import
    end function c_disable

    integer(c_int) function c_save(path) bind(c, name='profctl_timers_save')
      import
      character(kind=c_char), intent(in) :: path(*)
    end function c_save

    subroutine profctl_timers_reset() bind(c)
    end subroutine profctl_timers_reset

    subroutine profctl_timers_stamp(wall, user, system) bind(c)
      import
      integer(c_int64_t), intent(out) :: wall, user, system
    end subroutine profctl_timers_stamp
  end interface

contains

  subroutine hand_back(outcome, status)
    integer(c_int), intent(in) :: outcome
    integer, intent(out), optional :: status

    if (present(status)) status = outcome
  end subroutine hand_back

  subroutine start_name(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status

    call hand_back(c_start(name, len_trim(name, c_size_t)), status)
  end subroutine start_name

  subroutine stop_name(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status

    call hand_back(c_stop(name, len_trim(name, c_size_t)), status)
  end subroutine stop_name

  type(profctl_timer) function profctl_timer_handle(name)
    character(len=*), intent(in) :: name

    profctl_timer_handle%handle = c_handle(trim(name) // c_null_char)
  end function profctl_timer_handle

  subroutine start_handle(timer, status)
    type(profctl_timer), intent(in) :: timer
    integer, intent(out), optional :: status

    call hand_back(c_start_handle(timer%handle), status)
  end subroutine start_handle

  subroutine stop_handle(timer, status)
    type(profctl_timer), intent(in) :: timer
    integer, intent(out), optional :: status

    call hand_back(c_stop_handle(timer%handle), status)
  end subroutine stop_handle

  ! After a failure AMOUNT is -1, which no figure ever is.
  subroutine profctl_timer_query(name, figure, amount, all_threads, status)
    character(len=*), intent(in) :: name, figure
    integer(c_int64_t), intent(out) :: amount
    logical, intent(in), optional :: all_threads
    integer, intent(out), optional :: status
    integer(c_int) :: flags

    flags = 0
    if (present(all_threads)) flags = merge(1, 0, all_threads)
    amount = -1
    call hand_back(c_query(trim(name) // c_null_char, trim(figure) // c_null_char, flags, amount), &
                   status)
  end subroutine profctl_timer_query

  subroutine profctl_timers_set_option(name, on, status)
    character(len=*), intent(in) :: name
    logical, intent(in) :: on
    integer, intent(out), optional :: status

    call hand_back(c_set_option(trim(name) // c_null_char, merge(1_c_int, 0_c_int, on)), status)
  end subroutine profctl_timers_set_option

  subroutine profctl_timers_enable()
    call hand_back(c_enable())
  end subroutine profctl_timers_enable

  subroutine profctl_timers_disable()
    call hand_back(c_disable())
  end subroutine profctl_timers_disable

  subroutine profctl_timers_save(path, status)
    character(len=*), intent(in) :: path
    integer, intent(out), optional :: status

    call hand_back(c_save(trim(path) // c_null_char), status)
  end subroutine profctl_timers_save

  subroutine profctl_timers_print(status)
    use, intrinsic :: iso_fortran_env, only: output_unit
    integer, intent(out), optional :: status

    flush (output_unit)
    call profctl_timers_save('-', status)
  end subroutine profctl_timers_print
end module profctl
