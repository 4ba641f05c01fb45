! Molecular dynamics on two OpenMP threads: Lennard-Jones forces between all pairs of atoms.
! It takes the size of its job, and prints a count of calls, as job.h describes.
module physics
  implicit none
  integer, parameter :: side = 8, atoms = side**3
contains
  subroutine add_force(from, to, force) bind(c)
    use iso_c_binding, only: c_double
    real(c_double), intent(in) :: from(3), to(3)
    real(c_double), intent(inout) :: force(3)
    real(c_double) :: apart(3), inverse
    apart = from - to
    inverse = 1 / sum(apart**2)
    force = force + 24 * inverse**4 * (2 * inverse**3 - 1) * apart
  end subroutine

  subroutine advance(position, velocity)
    double precision, intent(inout) :: position(3, atoms), velocity(3, atoms)
    double precision, parameter :: step = 1d-3
    double precision :: force(3)
    integer :: i, j
    !$omp parallel do num_threads(2) private(j, force)
    do i = 1, atoms
      force = 0
      do j = 1, atoms
        if (j /= i) call add_force(position(:, i), position(:, j), force)
      end do
      velocity(:, i) = velocity(:, i) + step * force
    end do
    position = position + step * velocity
  end subroutine
end module

program numeric
  use physics
  implicit none
  double precision :: position(3, atoms), velocity(3, atoms) = 0
  character(20) :: argument = '100'
  integer :: i, steps
  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) steps
  steps = 2 * steps
  do i = 0, atoms - 1
    position(:, i + 1) = 1.12d0 * [mod(i, side), mod(i / side, side), i / side**2]
  end do
  do i = 1, steps
    call advance(position, velocity)
  end do
  print '(a, 1x, i0)', 'add_force', int(steps, 8) * atoms * (atoms - 1)
end program
