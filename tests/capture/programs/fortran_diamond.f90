! A diamond of four tasks, without MPI. It fails unless they ran in an order that their dependences allow.
program diamond
  implicit none
  integer :: a = 0, b = 0, c = 0, d = 0
  !$omp parallel
  !$omp single
  !$omp task depend(out: a)
  a = 1
  !$omp end task
  !$omp task depend(in: a) depend(out: b)
  b = a + 1
  !$omp end task
  !$omp task depend(in: a) depend(out: c)
  c = a + 2
  !$omp end task
  !$omp task depend(in: b, c)
  d = b * c
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (d /= 6) error stop
end program
