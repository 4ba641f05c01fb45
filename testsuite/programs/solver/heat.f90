! Sweeps 50 cells 20 times.
program heat
    real(8) :: cells(50) = 0
    do i = 1, 20
        call sweep(cells, 50)
    end do
    if (sum(cells) /= 1000) error stop
end program
