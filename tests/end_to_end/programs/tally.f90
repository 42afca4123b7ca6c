! Each image adds to a tally on the first under a lock, draws tickets from an atomic counter, and puts to the next.
program tally
  use iso_fortran_env, only: atomic_int_kind, lock_type
  implicit none
  type(lock_type) :: guard[*]
  integer(atomic_int_kind) :: counter[*], ticket
  integer :: total[*], turn
  real(8) :: halo(1000)[*], own(1000)

  total = 0
  own = this_image()
  call atomic_define(counter, 0)
  sync all
  do turn = 1, 5
    lock (guard[1])
    total[1] = total[1] + 1
    unlock (guard[1])
    call atomic_fetch_add(counter[1], 1, ticket)
    halo(:)[mod(this_image(), num_images()) + 1] = own
  end do
  sync all
  if (this_image() == 1 .and. total /= 5 * num_images()) error stop "an update was lost"
end program tally
