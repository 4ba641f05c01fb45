! Rank 1 waits for rank 0 in a barrier, through Fortran's bindings.
program job
  use mpi_f08
  implicit none
  integer :: rank

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, rank)
  if (rank == 0) call sleep(1)
  call mpi_barrier(mpi_comm_world)
  call mpi_finalize()
end program
