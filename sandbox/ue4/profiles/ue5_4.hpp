// Unreal Engine 5.4, built from source, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "ue5.4", .major = 5, .minor = 4, .version = u"5.4.4-0", .branch = u"UE5"};

} // namespace sandbox::stock
