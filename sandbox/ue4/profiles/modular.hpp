// A studio's fork of 4.27 in three libraries, with a reordered object table, no base chains, and virtuals
// added among those of properties and the allocator.
#pragma once

#include "ue4/profiles/build.hpp"

namespace sandbox::stock {

constexpr Build build{
    .name = "modular",
    .major = 4,
    .minor = 27,
    .version = u"4.27.2-7",
    .branch = u"++Nightjar+main",
    .lacks_base_chain = true,
    .reorders_table = true,
    .table = {.objects = 0x10,
              .preallocated = 0x18,
              .max_elements = 0,
              .num_elements = 4,
              .max_chunks = 8,
              .num_chunks = 0xC},
    .virtuals = {.clear_value = 1, .initialize_value = 1, .property_end = 1, .realloc = 1, .free = 1}};

} // namespace sandbox::stock
