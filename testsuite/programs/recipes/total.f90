! Adds a million terms.
program total
  use series
  implicit none
  integer :: n
  double precision :: pi = 0
  do n = 0, 999999
    pi = pi + term(n)
  end do
  print *, pi
end program
