#include "os/memory.hpp"

#include "os/modules.hpp"
#include "os/windows.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

// Copies, and returns false on a fault. GCC has no __try, so the handler is attached by hand.
extern "C" bool uthunk_guarded_copy(void* to, std::uintptr_t from, std::size_t size);
extern "C" void uthunk_guarded_copy_end();

asm(R"(
    .text
    .globl uthunk_guarded_copy, uthunk_guarded_copy_end
    .seh_proc uthunk_guarded_copy
uthunk_guarded_copy:
    pushq %rsi
    .seh_pushreg %rsi
    pushq %rdi
    .seh_pushreg %rdi
    .seh_endprologue
    .seh_handler uthunk_guarded_copy_handler, @except
    movq %rcx, %rdi
    movq %rdx, %rsi
    movq %r8, %rcx
    movl $1, %eax
    rep movsb
    nop
uthunk_guarded_copy_end:
    popq %rdi
    popq %rsi
    ret
    .seh_endproc
)");

extern "C" [[gnu::used]] EXCEPTION_DISPOSITION uthunk_guarded_copy_handler(EXCEPTION_RECORD* fault, void*,
                                                                           CONTEXT* context, void*) {
    // Touching a guard page disarms it, and a stack grows by that page.
    MEMORY_BASIC_INFORMATION region{};
    void* page = reinterpret_cast<void*>(fault->ExceptionInformation[1]);
    if (fault->ExceptionCode == STATUS_GUARD_PAGE_VIOLATION &&
        VirtualQuery(page, &region, sizeof region) != 0) {
        VirtualProtect(page, 1, region.Protect | PAGE_GUARD, &region.Protect);
    }
    context->Rax = 0;
    context->Rip = reinterpret_cast<DWORD64>(uthunk_guarded_copy_end);
    return ExceptionContinueExecution;
}

namespace uthunk::os {
namespace {

constexpr std::size_t arena_size = std::size_t{128}
                                   << 20; // charged to the page file, and backed when written
constexpr std::size_t view_granule = 0x10000;
constexpr DWORD executable = PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
constexpr DWORD writable = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;

bool is_readable(const MEMORY_BASIC_INFORMATION& region) {
    return region.State == MEM_COMMIT && (region.Protect & PAGE_GUARD) == 0 &&
           (region.Protect & (PAGE_READONLY | executable | writable)) != 0;
}

// The end of the readable region at `address`, or 0. Asking first keeps faults rare, since the game's own
// handlers see each one. The answers are remembered because asking is slow, and the copy is guarded anyway.
std::uintptr_t readable_until(std::uintptr_t address) {
    struct Recent {
        std::array<Segment, 16> regions;
        std::size_t next = 0;
    };
    thread_local Recent recent;
    for (const Segment& known : recent.regions) {
        if (address >= known.begin && address < known.end) {
            return known.end;
        }
    }
    MEMORY_BASIC_INFORMATION region{};
    if (VirtualQuery(reinterpret_cast<void*>(address), &region, sizeof region) == 0 || !is_readable(region)) {
        return 0;
    }
    const auto begin = reinterpret_cast<std::uintptr_t>(region.BaseAddress);
    recent.regions[recent.next++ % recent.regions.size()] = {begin, begin + region.RegionSize};
    return begin + region.RegionSize;
}

// A section, mapped only to execute. Each write goes through a view of its own, which cannot execute.
struct Arena {
    HANDLE section = nullptr;
    std::byte* base = nullptr;
};
Arena arena;

bool map_arena() {
    arena.section =
        CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_EXECUTE_READWRITE, 0, arena_size, nullptr);
    if (arena.section != nullptr) {
        arena.base =
            static_cast<std::byte*>(MapViewOfFile(arena.section, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, 0));
    }
    return arena.base != nullptr;
}

RUNTIME_FUNCTION* table_of(const std::byte* frames) {
    static_assert(offsetof(FunctionTable, begin) == 0 && offsetof(FunctionTable, unwind_info) == 8);
    return reinterpret_cast<RUNTIME_FUNCTION*>(const_cast<std::byte*>(frames));
}

} // namespace

bool try_read(std::uintptr_t address, void* out, std::size_t size) {
    if (address + size < address) {
        return false;
    }
    for (std::uintptr_t checked = address; checked < address + size;) {
        checked = readable_until(checked);
        if (checked == 0) {
            return false;
        }
    }
    return uthunk_guarded_copy(out, address, size);
}

bool patch_pointer(void** where, void* value) {
    MEMORY_BASIC_INFORMATION region{};
    if (VirtualQuery(where, &region, sizeof region) == 0 || !is_readable(region) ||
        region.Type != MEM_IMAGE) {
        return false;
    }
    // Where vtables share a page with code, other threads may be running it.
    const DWORD open = (region.Protect & executable) != 0 ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE;
    DWORD before = 0;
    if (VirtualProtect(where, sizeof *where, open, &before) == 0) {
        return false;
    }
    std::atomic_ref(*where).store(value);
    VirtualProtect(where, sizeof *where, before, &before);
    return true;
}

// By the pages and not the section table, which a packed game leaves untrue.
std::vector<Segment> segments_of(std::uintptr_t handle) {
    std::vector<Segment> segments;
    void* const module = reinterpret_cast<void*>(handle);
    MEMORY_BASIC_INFORMATION region{};
    for (std::uintptr_t begin = handle;
         VirtualQuery(reinterpret_cast<void*>(begin), &region, sizeof region) != 0 &&
         region.AllocationBase == module;
         begin += region.RegionSize) {
        if (!is_readable(region)) {
            continue;
        }
        const Segment next{begin, begin + region.RegionSize, (region.Protect & writable) != 0,
                           (region.Protect & executable) != 0};
        // Data splits into regions as its pages are written.
        if (!segments.empty() && segments.back().end == begin && segments.back().writable == next.writable &&
            segments.back().executable == next.executable) {
            segments.back().end = next.end;
        } else {
            segments.push_back(next);
        }
    }
    return segments;
}

std::span<const std::byte> code_arena() {
    static const bool mapped = map_arena();
    return {arena.base, mapped ? arena_size : 0};
}

bool write_code(const std::byte* where, std::span<const std::byte> code) {
    const auto offset = static_cast<std::size_t>(where - arena.base);
    const std::size_t skipped = offset % view_granule;
    void* view = MapViewOfFile(arena.section, FILE_MAP_WRITE, 0, static_cast<DWORD>(offset - skipped),
                               skipped + code.size());
    if (view == nullptr) {
        return false;
    }
    std::memcpy(static_cast<std::byte*>(view) + skipped, code.data(), code.size());
    UnmapViewOfFile(view);
    FlushInstructionCache(GetCurrentProcess(), where, code.size());
    return true;
}

std::uintptr_t function_start(std::uintptr_t instruction) {
    struct UnwindHead {
        std::uint8_t version_and_flags;
        std::uint8_t prologue_size;
        std::uint8_t code_count;
        std::uint8_t frame_register;
    };
    constexpr int most_parts = 32;
    DWORD64 base = 0;
    const RUNTIME_FUNCTION* found = RtlLookupFunctionEntry(instruction, &base, nullptr);
    if (found == nullptr) {
        return 0;
    }
    // A later part of a function names the part before it, after its own codes, whose count is made even.
    RUNTIME_FUNCTION part = *found;
    for (int step = 0; step < most_parts; ++step) {
        UnwindHead head{};
        const std::uintptr_t data = base + part.UnwindData;
        if (!try_read(data, &head, sizeof head) || (head.version_and_flags >> 3 & UNW_FLAG_CHAININFO) == 0 ||
            !try_read(data + sizeof head + std::size_t{2} * ((head.code_count + 1U) & ~1U), &part,
                      sizeof part)) {
            break;
        }
    }
    return base + part.BeginAddress;
}

void register_unwind_data(const std::byte* frames) {
    RtlAddFunctionTable(table_of(frames), 1, reinterpret_cast<const FunctionTable*>(frames)->base);
}

void unregister_unwind_data(const std::byte* frames) {
    RtlDeleteFunctionTable(table_of(frames));
}

} // namespace uthunk::os
