#include "engine/ue3/bytecode.hpp"

#include "engine/frame.hpp"
#include "engine/lookup.hpp"

namespace uthunk::engine::ue3 {
namespace {

bool is_argument(Property property) {
    return (property.stored_flags() & (engine::property_flag::param | engine::property_flag::return_param)) ==
           engine::property_flag::param;
}

} // namespace

std::vector<std::byte> argument_code(Function function) {
    Bytecode code;
    for (Property property = function.first_property(); property; property = property.next()) {
        if (!is_argument(property)) {
            continue;
        }
        // Only the last can be skipped, and the end of the arguments goes with it.
        if ((property.stored_flags() & property_flag::skip_param) != 0) {
            code.add(Op::skip, std::uint16_t{param_token_size + 1});
        }
        code.add(Op::native_param, property.address());
    }
    return code.add(Op::nothing, Op::end_of_script).bytes;
}

std::optional<std::size_t> size_of_defaults(Function function, std::span<const std::byte> script) {
    constexpr std::size_t header = 3;
    std::size_t size = 0;
    for (Property property = function.first_property(); property; property = property.next()) {
        if (!is_argument(property) || (property.stored_flags() & property_flag::optional_param) == 0) {
            continue;
        }
        if (size < script.size() && load<Op>(&script[size]) == Op::nothing) {
            ++size;
        } else if (size + header <= script.size() && load<Op>(&script[size]) == Op::default_value) {
            size += header + load<std::uint16_t>(&script[size + 1]);
        } else {
            return std::nullopt;
        }
    }
    return size < script.size() ? std::optional(size) : std::nullopt;
}

void evaluate(const Bytecode& expression, std::byte* locals, void* result) {
    static const Class root = core_class("Object");
    FrameStorage frame({.function = root.address(),
                        .object = root.default_object().address(),
                        .code = expression.bytes.data(),
                        .locals = locals});
    Frame(frame.address()).step(result);
}

} // namespace uthunk::engine::ue3
