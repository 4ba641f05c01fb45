! The terms of Leibniz's series for pi.
module series
  implicit none
contains
  function term(n)
    integer, intent(in) :: n
    double precision :: term
    term = 4d0 * (-1)**n / (2 * n + 1)
  end function
end module
