/* Each thread only sleeps. */
#include <unistd.h>

int main(void) {
#pragma omp parallel
  usleep(300000);
  return 0;
}
