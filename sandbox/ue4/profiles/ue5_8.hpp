// Unreal Engine 5.8, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue5.8", .major = 5, .minor = 8, .version = u"5.8.0-0", .branch = u"++UE5+Release-5.8"};

} // namespace sandbox::stock
