// 5.2 built from source, with code for MSVC's target: see msvc/compile.sh. Windows only.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "msvc",
                      .major = 5,
                      .minor = 2,
                      .version = u"5.2.1-0",
                      .branch = u"UE5",
                      .step_is_inlined = true,
                      .has_msvc_idioms = true};

} // namespace sandbox::stock
