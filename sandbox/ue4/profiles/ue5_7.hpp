// Unreal Engine 5.7, stock, Shipping.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "ue5.7", .major = 5, .minor = 7, .version = u"5.7.1-0", .branch = u"++UE5+Release-5.7"};

} // namespace sandbox::stock
