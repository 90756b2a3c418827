// Unreal Engine 4.27, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue4.27", .major = 4, .minor = 27, .version = u"4.27.2-0", .branch = u"++UE4+Release-4.27"};

} // namespace sandbox::stock
