#include "hook/omitted.hpp"

#include "engine/ue3/bytecode.hpp"

#include <algorithm>

namespace uthunk::hooks {

using engine::ue3::Op;

bool OmittedArguments::skip(const plan::Function& function, const plan::Param& param, engine::Frame caller) {
    const auto next = engine::load<Op>(caller.code());
    if (!param.optional || (next != Op::omitted && next != Op::end_of_arguments)) {
        return false;
    }
    if (next == Op::omitted) {
        caller.skip_opcode();
    }
    omitted_.set(static_cast<std::uint8_t>(&param - function.params.data()));
    return true;
}

void OmittedArguments::leave_out(const plan::Function& function, const std::byte* block,
                                 engine::Frame frame) {
    if (omitted_.none()) {
        return;
    }
    engine::ue3::Bytecode code;
    std::uint8_t index = 0;
    for (const plan::Param& param : function.params) {
        const std::span value(block + param.offset, param.type.size);
        const bool is_zero = std::ranges::all_of(value, [](std::byte byte) { return byte == std::byte{}; });
        omitted_[index++] && is_zero ? code.add(Op::omitted)
                                     : code.add(Op::native_param, param.type.property);
    }
    code_ = std::move(code.add(Op::nothing, Op::end_of_script).bytes);
    frame.set_code(code_.data());
}

} // namespace uthunk::hooks
