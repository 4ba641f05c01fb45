! A module, an internal procedure and a recursive function.
module heat
  implicit none
contains
  subroutine relax(grid)
    real, intent(inout) :: grid(:)
    integer :: i
    do i = 2, size(grid) - 1
      grid(i) = (grid(i - 1) + grid(i + 1)) / 2 + 1
    end do
  end subroutine

  recursive function total(grid) result(value)
    real, intent(in) :: grid(:)
    real :: value
    if (size(grid) <= 500) then
      value = sum(grid)
    else
      value = total(grid(:size(grid) / 2)) + total(grid(size(grid) / 2 + 1:))
    end if
  end function
end module

program simulate
  use heat
  implicit none
  real :: grid(20000) = 1, now = 0
  do while (now < 0.12)
    call one_round()
    call cpu_time(now)
  end do
contains
  subroutine one_round()
    call relax(grid)
    grid(1) = total(grid) / 1e9
  end subroutine
end program
