! The library half of a Fortran program.
subroutine relax(cell)
    real(8), intent(inout) :: cell
    cell = cell + 1
end subroutine

subroutine sweep(cells, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: cells(n)
    do i = 1, n
        call relax(cells(i))
    end do
end subroutine
