// Unreal Engine 5.6, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue5.6", .major = 5, .minor = 6, .version = u"5.6.1-0", .branch = u"++UE5+Release-5.6"};

} // namespace sandbox::stock
