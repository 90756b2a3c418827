// Unreal Engine 4.18, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue4.18", .major = 4, .minor = 18, .version = u"4.18.3-0", .branch = u"++UE4+Release-4.18"};

} // namespace sandbox::stock
