! 2 ranks. Three times, each sends the other 800 B from `exchange` and sums 8 B in place in `total`.
! F08 and MPIF_H choose the bindings.
module ring
#if defined(F08)
  use mpi_f08
#elif !defined(MPIF_H)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: rank, error
contains
  subroutine exchange()
    double precision, asynchronous :: outgoing(100), incoming(100)
#ifdef F08
    type(MPI_Request) :: requests(2)
#else
    integer :: requests(2)
#endif
    outgoing = rank
    call MPI_Irecv(incoming, 100, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(outgoing, 100, MPI_DOUBLE_PRECISION, 1 - rank, 7, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    if (any(incoming /= 1 - rank)) error stop
  end subroutine

  subroutine total()
    double precision :: value
    value = 1
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    if (value /= 2) error stop
  end subroutine
end module

program main
  use ring
  integer :: step
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 3
    call exchange()
    call total()
  end do
  call MPI_Finalize(error)
end program
