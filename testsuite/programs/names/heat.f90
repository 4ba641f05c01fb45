! A procedure of a module, and an external one.
module plate
contains
  subroutine diffuse()
  end subroutine
end module

subroutine dump()
end subroutine

program heat
  use plate
  call diffuse()
  call dump()
end program
