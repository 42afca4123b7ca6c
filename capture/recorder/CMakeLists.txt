# Users compile the recorder and its encoder on first use. This target only shows them to clang-tidy.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR NOT OTF2_FOUND)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../encoder/*.cpp)
add_library(recorder OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(recorder PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(recorder PRIVATE tracewind_options MPI::MPI_C PkgConfig::OTF2)
