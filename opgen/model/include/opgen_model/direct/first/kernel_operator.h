// Comes first on the include path of a direct-launch program, where host and kernel share one translation unit.
#include_next "kernel_operator.h"

// The model's build reads these words, and then removes them.
#undef __global__
#undef __vector__
#undef __cube__
#undef __mix__
#undef __schedmode__
#undef __kfc_workspace__
