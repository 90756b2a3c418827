// Reflection dumps in the jmap format. All functions throw SchemaError.
#pragma once

#include "common/schema/schema.hpp"

namespace sandbox {

// An entry that cannot be read is left out, with a warning.
Schema read_dump(const std::string& file);

// A stand-in pak: the same format, but the engine chooses all offsets and sizes, and so they may be missing.
Schema read_pak(const std::string& file);

// Reads no further than the version, if the dump states one.
Version read_dump_version(const std::string& file);

} // namespace sandbox
