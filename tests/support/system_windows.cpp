#include "support/system.hpp"

#include <windows.h>

namespace uthunk::test {

// As Windows does it: code without unwind data counts as a leaf, whose return address is on top of the stack.
std::vector<void*> stack_trace() {
    std::vector<void*> frames;
    CONTEXT context{};
    RtlCaptureContext(&context);
    const auto stack_end = reinterpret_cast<DWORD64>(reinterpret_cast<NT_TIB*>(NtCurrentTeb())->StackBase);
    while (context.Rip != 0 && context.Rsp + 8 <= stack_end && frames.size() < 256) {
        frames.push_back(reinterpret_cast<void*>(context.Rip));
        DWORD64 base = 0;
        if (RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(context.Rip, &base, nullptr)) {
            void* handler_data = nullptr;
            DWORD64 frame = 0;
            RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &handler_data, &frame,
                             nullptr);
        } else {
            context.Rip = *reinterpret_cast<DWORD64*>(context.Rsp);
            context.Rsp += 8;
        }
    }
    return frames;
}

bool is_read_only_code(const void* address) {
    MEMORY_BASIC_INFORMATION region{};
    return VirtualQuery(address, &region, sizeof region) != 0 && region.Protect == PAGE_EXECUTE_READ;
}

std::vector<std::string> writable_code() {
    std::vector<std::string> found;
    MEMORY_BASIC_INFORMATION region{};
    for (std::uintptr_t address = 0;
         VirtualQuery(reinterpret_cast<void*>(address), &region, sizeof region) != 0;
         address += region.RegionSize) {
        if (region.State == MEM_COMMIT &&
            (region.Protect & (PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)) != 0) {
            found.push_back(std::to_string(address));
        }
    }
    return found;
}

} // namespace uthunk::test
