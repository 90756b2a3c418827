// Any text is either declared or refused with an Error, and what it leaves behind stays usable.

#include "ffi/layout.hpp"
#include "ffi/parser.hpp"
#include "uthunk/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace uthunk::ffi;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    Types types;
    try {
        parse_declarations(types, text);
    } catch (const uthunk::Error&) { // NOLINT(bugprone-empty-catch): a refusal is a good outcome
    }
    for (const auto& [name, symbol] : types.symbols) {
        describe(symbol.type);
        if (symbol.type->size() != unknown) {
            passing_of(symbol.type);
        }
    }
    try {
        const std::array<Substitute, 3> substitutes{types.of(CKind::i32), "name", std::int64_t{3}};
        describe(parse_type(types, text, std::span(substitutes).first(size % 4)).type);
    } catch (const uthunk::Error&) { // NOLINT(bugprone-empty-catch)
    }
    return 0;
}
