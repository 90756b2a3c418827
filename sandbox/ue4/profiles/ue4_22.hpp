// Unreal Engine 4.22, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue4.22", .major = 4, .minor = 22, .version = u"4.22.3-0", .branch = u"++UE4+Release-4.22"};

} // namespace sandbox::stock
