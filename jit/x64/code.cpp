#include "jit/x64/code.hpp"

#include "base/log.hpp"
#include "os/code_names.hpp"
#include "os/memory.hpp"

#include <map>

namespace uthunk::jit {
namespace {

void (*code_filter)(std::vector<std::byte>&) = nullptr;

struct Labelled {
    std::size_t size;
    CodeLabel label;
};

std::map<std::uintptr_t, Labelled, std::greater<>>& labels() {
    static auto& by_address = *new std::map<std::uintptr_t, Labelled, std::greater<>>;
    return by_address;
}

std::vector<std::byte> function_table(const StackFrame& frame, const std::byte* code, std::size_t code_size,
                                      std::size_t info_offset) {
    const os::FunctionTable table{frame.prologue_begin, static_cast<std::uint32_t>(code_size),
                                  static_cast<std::uint32_t>(info_offset),
                                  reinterpret_cast<std::uintptr_t>(code)};
    const auto bytes = std::as_bytes(std::span(&table, 1));
    return {bytes.begin(), bytes.end()};
}

void report_no_code_memory() {
    static bool reported = false;
    if (!std::exchange(reported, true)) {
        base::log(base::Level::warning,
                  "the system gives no executable memory, so calls and properties use the "
                  "generic path, and no further function can be hooked");
    }
}

} // namespace

Code::Code(Assembly assembly) {
    if (code_filter != nullptr) {
        code_filter(assembly.bytes);
    }
    const std::size_t code_size = assembly.bytes.size();
    [[maybe_unused]] const std::size_t info_offset = (code_size + 3) / 4 * 4; // on Windows
    if (host_abi == Abi::win64 && assembly.frame.exists()) {
        // Windows finds UNWIND_INFO by a 32-bit offset, so it lies behind the code.
        const std::vector<std::byte> info = windows_unwind_data(assembly.frame);
        assembly.bytes.resize(info_offset);
        assembly.bytes.insert(assembly.bytes.end(), info.begin(), info.end());
    }
    // Frameless code only jumps onwards, so it is never anything's caller.
    const auto instructions =
        host_abi == Abi::system_v ? dwarf_instructions(assembly.frame) : std::vector<std::byte>();
    const Slot slot = take_slot(assembly.bytes.size(), instructions);
    if (slot.address == nullptr || !os::write_code(slot.address, assembly.bytes)) {
        if (slot.address != nullptr) {
            give_back(slot);
        }
        report_no_code_memory();
        return;
    }
    slot_ = slot;
    if (host_abi == Abi::win64 && assembly.frame.exists()) {
        function_table_ = function_table(assembly.frame, slot.address, code_size, info_offset);
        os::register_unwind_data(function_table_.data());
    }
    if (os::names_code()) {
        DwarfTable own(slot.address, code_size, 1, instructions.size());
        own.describe(0, instructions);
        os::name_code({slot.address, code_size}, assembly.label.name, own.bytes());
    }
    labels()[reinterpret_cast<std::uintptr_t>(slot.address)] = {code_size, std::move(assembly.label)};
}

Code::~Code() {
    if (!function_table_.empty()) {
        os::unregister_unwind_data(function_table_.data());
    }
    if (slot_.address != nullptr) {
        os::forget_code_name(slot_.address);
        labels().erase(reinterpret_cast<std::uintptr_t>(slot_.address));
        give_back(slot_);
    }
}

void Code::swap(Code& other) noexcept {
    std::swap(slot_, other.slot_);
    function_table_.swap(other.function_table_);
}

PlaceInCode place_in_code(std::uintptr_t instruction) {
    const auto found = labels().lower_bound(instruction);
    return found != labels().end() && instruction - found->first < found->second.size
               ? PlaceInCode{&found->second.label, static_cast<std::uint32_t>(instruction - found->first)}
               : PlaceInCode{};
}

void set_code_filter(void (*filter)(std::vector<std::byte>&)) {
    code_filter = filter;
}

std::size_t code_bytes_in_use() {
    return slot_bytes_in_use();
}

} // namespace uthunk::jit
