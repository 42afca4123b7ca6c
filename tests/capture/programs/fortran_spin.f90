! Spins on 1 request and then on 50, through a binding that translates each of them for each poll.
program spin
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(50)
  integer :: received(50), count, i
  logical :: done

  call MPI_Init()
  do count = 1, 50, 49
    do i = 1, count
      call MPI_Irecv(received(i), 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(i))
    end do
    do i = 1, 200000
      call MPI_Testall(count, requests, done, MPI_STATUSES_IGNORE)
    end do
    do i = 1, count
      call MPI_Send(i, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    end do
    call MPI_Waitall(count, requests, MPI_STATUSES_IGNORE)
  end do
  call MPI_Finalize()
end program
