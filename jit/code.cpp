#include "jit/code.hpp"

#include "os/code_names.hpp"
#include "os/log.hpp"
#include "os/memory.hpp"

#include <map>

namespace uthunk::jit {
namespace {

constexpr std::size_t granule = 64; // a cache line

// First fit over the free ranges of the arena, which merge with their neighbours.
class Arena {
public:
    Arena() {
        if (const auto all = os::code_arena(); !all.empty()) {
            free_.emplace(all.data(), all.size());
        }
    }

    const std::byte* take(std::size_t size) {
        for (auto range = free_.begin(); range != free_.end(); ++range) {
            if (const auto [begin, available] = *range; available >= size) {
                free_.erase(range);
                if (available > size) {
                    free_.emplace(begin + size, available - size);
                }
                in_use += size;
                return begin;
            }
        }
        return nullptr;
    }

    void give_back(const std::byte* begin, std::size_t size) {
        in_use -= size;
        auto next = free_.lower_bound(begin);
        if (next != free_.end() && next->first == begin + size) {
            size += next->second;
            next = free_.erase(next);
        }
        if (next != free_.begin() && std::prev(next)->first + std::prev(next)->second == begin) {
            std::prev(next)->second += size;
        } else {
            free_.emplace(begin, size);
        }
    }

    std::size_t in_use = 0;

private:
    std::map<const std::byte*, std::size_t> free_;
};

void (*code_filter)(std::vector<std::byte>&) = nullptr;

Arena& arena() {
    static auto& instance = *new Arena;
    return instance;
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
        os::log(os::Level::warning, "the system gives no executable memory, so calls and properties use the "
                                    "interpreter, and no further function can be hooked");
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
    const std::size_t size = (assembly.bytes.size() + granule - 1) / granule * granule;
    const std::byte* address = arena().take(size);
    if (address == nullptr || !os::write_code(address, assembly.bytes)) {
        if (address != nullptr) {
            arena().give_back(address, size);
        }
        report_no_code_memory();
        return;
    }
    address_ = address;
    size_ = size;
    // Frameless code only jumps onwards, so it is never anything's caller.
    if (assembly.frame.exists()) {
        unwind_data_ = host_abi == Abi::win64
                           ? function_table(assembly.frame, address, code_size, info_offset)
                           : dwarf_unwind_data(assembly.frame, address, code_size);
        os::register_unwind_data(unwind_data_.data());
    }
    os::name_code({address, code_size}, assembly.name, unwind_data_);
}

Code::~Code() {
    if (!unwind_data_.empty()) {
        os::unregister_unwind_data(unwind_data_.data());
    }
    if (address_ != nullptr) {
        os::forget_code_name(address_);
        arena().give_back(address_, size_);
    }
}

void Code::swap(Code& other) noexcept {
    std::swap(address_, other.address_);
    std::swap(size_, other.size_);
    unwind_data_.swap(other.unwind_data_);
}

void set_code_filter(void (*filter)(std::vector<std::byte>&)) {
    code_filter = filter;
}

std::size_t code_bytes_in_use() {
    return arena().in_use;
}

} // namespace uthunk::jit
