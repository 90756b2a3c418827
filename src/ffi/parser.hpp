#pragma once

#include "ffi/types.hpp"

#include <span>
#include <variant>

namespace uthunk::ffi {

// What a `$` stands for: a type, an identifier or a constant.
using Substitute = std::variant<Type*, std::string_view, std::int64_t>;

// Both throw with the line and the token. The declaration that fails is undone, and those before it stay.
void parse_declarations(Types& types, std::string_view text, std::span<const Substitute> substitutes = {});

struct ParsedType {
    Type* type;
    bool has_body; // so a second parse would give another type, or an error
};
ParsedType parse_type(Types& types, std::string_view text, std::span<const Substitute> substitutes = {});

} // namespace uthunk::ffi
