// Unreal Engine 5.3, built from source, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "ue5.3", .major = 5, .minor = 3, .version = u"5.3.2-0", .branch = u"UE5"};

} // namespace sandbox::stock
