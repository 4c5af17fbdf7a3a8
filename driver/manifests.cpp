#include "driver/manifests.hpp"
#include "import/read.hpp"

namespace nodebench::driver {

Loader the_loader() { return {read_result}; }

}  // namespace nodebench::driver
