/* A detached task. libomp does not offer these to GCC's programs. */
#include <omp.h>

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    {
    }
    omp_fulfill_event(event);
  }
  return 0;
}
