! SPDX-License-Identifier: MIT
! The same calls through each of the three bindings, as BINDING says: 77, 90 or 2008.
program ranks
  call exchange()
end program

subroutine exchange()
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
#elif BINDING == 90
  use mpi
  implicit none
  integer :: requests(2)
#else
  implicit none
  include 'mpif.h'
  integer :: requests(2)
#endif
  integer :: me, total, error, step
  double precision :: sent(100), received(100)

  sent = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, total, error)
  do step = 1, 3
    call MPI_Irecv(received, 100, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &
                   requests(1), error)
    call MPI_Isend(sent, 10, MPI_DOUBLE_PRECISION, mod(me + 1, total), 0, MPI_COMM_WORLD, &
                   requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 5, MPI_DOUBLE_PRECISION, &
                     MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end subroutine
