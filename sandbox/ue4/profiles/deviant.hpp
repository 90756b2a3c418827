// A studio's fork of 5.6, which deviates in the ways that shipped games do.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{.name = "deviant",
                      .major = 5,
                      .minor = 6,
                      .version = u"5.6.1-18734",
                      .branch = u"++Nightjar+live",
                      .names_keep_case = true,
                      .has_stats = true,
                      .has_system_locks = true,
                      .has_own_property_class = true,
                      .step_is_inlined = true,
                      .bytes = {.struct_tail = 0x10, .function = 4, .class_body = 0x48},
                      .virtuals = {.process_event = 3, .tick = 2, .malloc = 2}};

} // namespace sandbox::stock
