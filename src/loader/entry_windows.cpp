// The entry point of uthunk.dll.

#include "loader/loader.hpp"
#include "loader/thread_windows.hpp"

extern "C" BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void*) {
    if (reason == DLL_PROCESS_ATTACH) {
        uthunk::loader::run_after_loading(module, [](void*) -> DWORD {
            uthunk::loader::start();
            return 0;
        });
    }
    return TRUE;
}
