#include "jit/compiler/feedback.hpp"
#include "jit/compiler/ir/graph.hpp"

namespace uthunk::jit::compiler {
namespace {

constexpr auto op_names = std::to_array<std::string_view>({"constant",
                                                           "frame",
                                                           "argument",
                                                           "phi",
                                                           "add",
                                                           "subtract",
                                                           "multiply",
                                                           "and",
                                                           "or",
                                                           "xor",
                                                           "shift_left",
                                                           "shift_right",
                                                           "floor_divide",
                                                           "floor_modulo",
                                                           "add",
                                                           "subtract",
                                                           "multiply",
                                                           "divide",
                                                           "minimum",
                                                           "maximum",
                                                           "square_root",
                                                           "to_float",
                                                           "truncate",
                                                           "narrow",
                                                           "bits_of",
                                                           "from_bits",
                                                           "to_number",
                                                           "to_boolean",
                                                           "load",
                                                           "find_string",
                                                           "find_pointer",
                                                           "find_integer",
                                                           "compute",
                                                           "store",
                                                           "backward_barrier",
                                                           "forward_barrier",
                                                           "guard",
                                                           "call",
                                                           "native",
                                                           "make",
                                                           "step",
                                                           "host_call",
                                                           "jump",
                                                           "branch",
                                                           "exit",
                                                           "finish"});
static_assert(op_names.size() == static_cast<std::size_t>(Op::finish) + 1);

constexpr std::array width_names{"u8", "i8", "u16", "i16", "u32", "i32", "i64", "f32", "f64"};
constexpr std::array test_names{"==", "<", "below", "has a bit of", "==", "<", "<="};

std::string name_of(const Graph& graph, Ref ref) {
    const Operation& operation = graph[ref];
    if (operation.op == Op::frame_address) {
        return fmt::format("frame+{}", operation.number);
    }
    if (operation.op != Op::constant) {
        return fmt::format("%{}", static_cast<std::uint32_t>(ref));
    }
    if (operation.is_float) {
        return fmt::format("{:#}", std::bit_cast<double>(operation.number));
    }
    return operation.number > UINT16_MAX ? fmt::format("{:#x}", operation.number)
                                         : fmt::format("{}", operation.number);
}

std::string list_of(const Graph& graph, std::span<const Ref> refs) {
    std::string text;
    for (const Ref ref : refs) {
        text += ref == Ref::none ? "" : (text.empty() ? "" : ", ") + name_of(graph, ref);
    }
    return text;
}

std::string memory_of(const Graph& graph, const Operation& operation) {
    return fmt::format("{} [{}{:+}]", width_names.at(static_cast<std::size_t>(operation.width)),
                       name_of(graph, operation.operands[0]), operation.number);
}

std::string operands_text(const Graph& graph, const Operation& operation) {
    switch (operation.op) {
    case Op::load:
        return memory_of(graph, operation);
    case Op::store:
        return fmt::format("{}, {}", memory_of(graph, operation), name_of(graph, operation.operands[1]));
    case Op::narrow:
        return fmt::format("{} {}", width_names.at(static_cast<std::size_t>(operation.width)),
                           name_of(graph, operation.operands[0]));
    case Op::guard:
    case Op::branch:
    case Op::to_boolean:
        return fmt::format(
            "{}{} {} {}", operation.is_negated ? "not " : "",
            operation.tests_memory ? memory_of(graph, operation) : name_of(graph, operation.operands[0]),
            test_names.at(static_cast<std::size_t>(operation.test)), name_of(graph, operation.operands[1]));
    default:
        break;
    }
    std::string list = list_of(graph, operation.operands);
    if (operation.routine == nullptr && operation.recipe == nullptr) {
        return list;
    }
    return fmt::format("\"{}\" {}",
                       operation.routine != nullptr ? operation.routine->name : operation.recipe->name, list);
}

} // namespace

std::string print(const Graph& graph, Ref ref) {
    const Operation& operation = graph[ref];
    const bool has_result = !operation.has_effect() || (operation.op >= Op::call && operation.op <= Op::make);
    std::string text = fmt::format(
        "{}{} {}", has_result ? name_of(graph, ref) + (operation.is_float ? ": float = " : ": int = ") : "",
        op_names.at(static_cast<std::size_t>(operation.op)), operands_text(graph, operation));
    text.erase(text.find_last_not_of(' ') + 1);
    if (operation.exit != Operation::no_exit) {
        const Exit& exit = graph.exits[static_cast<std::size_t>(operation.exit)];
        const Frame& frame = graph.snapshots[exit.snapshot].frames.back();
        text +=
            fmt::format("  -- line {}: {}", luaG_getfuncline(frame.context->function, frame.pc), exit.cause);
    }
    return text;
}

std::string print(const Graph& graph) {
    std::string text;
    for (const std::size_t number : graph.order) {
        const BasicBlock& block = graph.blocks[number];
        text += fmt::format("block {}({}):\n", number, list_of(graph, block.phis));
        for (const Ref ref : block.body) {
            text += "  " + print(graph, ref);
            if (ref == block.body.back()) {
                for (const std::size_t successor : block.successors) {
                    text += fmt::format(" -> block {}({})", successor, list_of(graph, block.passed));
                }
            }
            text += '\n';
        }
    }
    return text;
}

} // namespace uthunk::jit::compiler
