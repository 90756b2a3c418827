#include "os/memory.hpp"
#include "os/native_stack.hpp"

#include <dlfcn.h>
#include <ucontext.h>
#include <unwind.h>

#include <string_view>

namespace uthunk::os {
namespace {

struct Walk {
    std::span<NativeFrame> room;
    std::size_t& count;
    bool is_in_handler;
};

_Unwind_Reason_Code note_frame(_Unwind_Context* context, void* data) {
    constexpr int r12 = 12;
    Walk& walk = *static_cast<Walk*>(data);
    int is_interrupted = 0;
    const std::uintptr_t next = _Unwind_GetIPInfo(context, &is_interrupted);
    walk.is_in_handler = walk.is_in_handler && is_interrupted == 0;
    if (next == 0 || walk.count == walk.room.size()) {
        return _URC_END_OF_STACK;
    }
    if (!walk.is_in_handler) {
        walk.room[walk.count] = {next - (is_interrupted != 0 ? 0 : 1), _Unwind_GetCFA(context),
                                 _Unwind_GetGR(context, r12)};
        ++walk.count;
    }
    return _URC_NO_REASON;
}

} // namespace

void walk_stack(std::span<NativeFrame> room, std::size_t& count, void* fault) {
    count = 0;
    // Code without unwind data is a leaf, or nothing at all, so its caller is on top of the stack.
    if (fault != nullptr) {
        greg_t* registers = static_cast<ucontext_t*>(fault)->uc_mcontext.gregs;
        const auto instruction = static_cast<std::uintptr_t>(registers[REG_RIP]);
        const auto stack = static_cast<std::uintptr_t>(registers[REG_RSP]);
        if (greg_t caller = 0; function_start(instruction) == 0 && try_read(stack, &caller, sizeof caller)) {
            room[count++] = {instruction, stack, static_cast<std::uintptr_t>(registers[REG_R12])};
            registers[REG_RIP] = caller - 1;
            registers[REG_RSP] += sizeof caller;
        }
    }
    Walk walk{room, count, fault != nullptr};
    _Unwind_Backtrace(note_frame, &walk);
}

PlaceInModule place_in_module(std::uintptr_t address) {
    PlaceInModule place;
    if (Dl_info found{}; dladdr(reinterpret_cast<void*>(address), &found) != 0) {
        const std::string_view path = found.dli_fname;
        path.substr(path.rfind('/') + 1).copy(place.file.data(), place.file.size() - 1);
        place.base = reinterpret_cast<std::uintptr_t>(found.dli_fbase);
        place.symbol = found.dli_sname;
    }
    return place;
}

} // namespace uthunk::os
