#pragma once

#include <windows.h>

namespace uthunk::loader {

// All that a DllMain of ours does. The thread starts once the loader lock is free, and gets the module, which
// can no longer be unloaded under it.
inline void run_after_loading(HINSTANCE module, LPTHREAD_START_ROUTINE work) {
    HMODULE pinned = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<const wchar_t*>(module), &pinned);
    if (HANDLE thread = CreateThread(nullptr, 0, work, module, 0, nullptr)) {
        CloseHandle(thread);
    }
}

} // namespace uthunk::loader
