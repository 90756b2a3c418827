#pragma once

#include "jit/x64/arena.hpp"

#include <string>
#include <utility>

namespace uthunk::jit {

// What a piece of code is, for perf, gdb and the crash report.
struct CodeLabel {
    // A Lua function, at one place where it is inlined.
    struct Function {
        std::string source;
        int caller = -1; // an index among the functions
        int caller_line = 0;
    };

    // It holds up to the next one's offset.
    struct Line {
        std::uint32_t offset;
        int function;
        int number;
    };

    std::string name;
    // These three are for compiled Lua.
    std::string owner;
    std::vector<Function> functions;
    std::vector<Line> lines;
};

struct PlaceInCode {
    const CodeLabel* label = nullptr; // null outside generated code
    std::uint32_t offset = 0;
};

// It allocates nothing.
PlaceInCode place_in_code(std::uintptr_t instruction);

// Finished machine code that runs at any address.
struct Assembly {
    std::vector<std::byte> bytes;
    std::size_t data_begin = SIZE_MAX; // where constants follow the code
    StackFrame frame;
    CodeLabel label;
    // Only when annotated: the heading of the block at each offset, and names for addresses in the code.
    std::vector<std::pair<std::uint32_t, std::string>> notes;
    std::vector<std::pair<std::uint64_t, std::string>> symbols;
};

// Owns a piece of executable memory and its unwind data. Game thread only.
class Code {
public:
    Code() = default;
    // Stays empty, and logs it the first time, where the system gives no executable memory.
    explicit Code(Assembly assembly);
    Code(Code&& other) noexcept { swap(other); }
    Code& operator=(Code&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Code();

    explicit operator bool() const { return slot_.address != nullptr; }

    template <class Function>
    [[nodiscard]] Function entry() const {
        return reinterpret_cast<Function>(const_cast<std::byte*>(slot_.address));
    }

private:
    void swap(Code& other) noexcept;

    Slot slot_;
    std::vector<std::byte> function_table_; // on Windows
};

std::size_t code_bytes_in_use();

// Has `filter` see, and change, all code before it is installed. Tests plant wrong thunks with it.
void set_code_filter(void (*filter)(std::vector<std::byte>& code));

// Zydis's disassembly, with the notes.
std::string listing(const Assembly& assembly);

} // namespace uthunk::jit
