// A Development build of 5.5, whose code is less direct than a Shipping build's.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "development",
                      .major = 5,
                      .minor = 5,
                      .version = u"5.5.4-0",
                      .branch = u"Unknown",
                      .has_stats = true,
                      .len_has_initializer = true,
                      .shifts_flags = true,
                      .construction_is_deeper = true};

} // namespace sandbox::stock
