#include "os/memory.hpp"
#include "os/native_stack.hpp"
#include "os/windows.hpp"

#include <psapi.h>

namespace uthunk::os {

void walk_stack(std::span<NativeFrame> room, std::size_t& count, void* fault) {
    CONTEXT context{};
    fault != nullptr ? void(context = *static_cast<CONTEXT*>(fault)) : RtlCaptureContext(&context);
    for (count = 0; count < room.size() && (context.Rip != 0 || count == 0);) {
        room[count] = {context.Rip - (count == 0 ? 0 : 1), context.Rsp, context.R12};
        ++count;
        DWORD64 base = 0;
        if (RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(context.Rip, &base, nullptr)) {
            void* handler_data = nullptr;
            DWORD64 frame = 0;
            RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &handler_data, &frame,
                             nullptr);
        } else if (count == 1 && try_read(context.Rsp, &context.Rip, sizeof context.Rip)) {
            context.Rsp += sizeof context.Rip; // a leaf
        } else {
            return;
        }
    }
}

PlaceInModule place_in_module(std::uintptr_t address) {
    PlaceInModule place;
    HMODULE module = nullptr;
    if (address != 0 && GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                                           reinterpret_cast<const wchar_t*>(address), &module) != 0) {
        place.base = reinterpret_cast<std::uintptr_t>(module);
        K32GetModuleBaseNameA(GetCurrentProcess(), module, place.file.data(), sizeof place.file - 1);
    }
    return place;
}

} // namespace uthunk::os
