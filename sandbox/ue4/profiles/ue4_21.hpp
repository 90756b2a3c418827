// Unreal Engine 4.21, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue4.21", .major = 4, .minor = 21, .version = u"4.21.2-0", .branch = u"++UE4+Release-4.21"};

} // namespace sandbox::stock
