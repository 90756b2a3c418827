#pragma once

#include <stdexcept>

namespace uthunk {

/// What every function of the API throws. The message names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace uthunk
