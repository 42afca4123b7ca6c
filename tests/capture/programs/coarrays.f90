! Each image puts 800 B to the next in `push`, gets 400 B back, and joins a sum of 4 B.
module images
  implicit none
  double precision :: field(100)[*]
contains
  subroutine push(next)
    integer, intent(in) :: next
    double precision :: values(100)
    values = this_image()
    field(:)[next] = values
    sync all
  end subroutine
end module

program main
  use images
  double precision :: half(50)
  integer :: next, count
  next = mod(this_image(), num_images()) + 1
  call push(next)
  half = field(1:50)[next]
  count = 1
  call co_sum(count)
  if (any(half /= this_image()) .or. count /= num_images()) error stop
end program
