// Unreal Engine 5.1, built from source, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "ue5.1", .major = 5, .minor = 1, .version = u"5.1.1-0", .branch = u"UE5"};

} // namespace sandbox::stock
