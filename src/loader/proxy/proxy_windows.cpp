// Stands in for a system library that the game imports, and loads the uthunk.dll beside it.
// cmake/Proxies.cmake writes a stub for each export, which jumps through the export's record.

#include "loader/protocol.hpp"
#include "loader/thread_windows.hpp"

#include <array>
#include <atomic>
#include <cwchar>

struct ProxyExport {
    void* target;     // at first uthunk_proxy_bind
    const char* name; // or an ordinal, as GetProcAddress takes it
};

extern "C" const wchar_t uthunk_proxy_file[];

// Entered with the record in rax. Keeps the argument registers, and goes on to the system's function.
asm(R"(
    .text
    .globl uthunk_proxy_bind
    .seh_proc uthunk_proxy_bind
uthunk_proxy_bind:
    subq $136, %rsp
    .seh_stackalloc 136
    .seh_endprologue
    movq %rcx, 32(%rsp)
    movq %rdx, 40(%rsp)
    movq %r8, 48(%rsp)
    movq %r9, 56(%rsp)
    movaps %xmm0, 64(%rsp)
    movaps %xmm1, 80(%rsp)
    movaps %xmm2, 96(%rsp)
    movaps %xmm3, 112(%rsp)
    movq %rax, %rcx
    call uthunk_proxy_resolve
    movq 32(%rsp), %rcx
    movq 40(%rsp), %rdx
    movq 48(%rsp), %r8
    movq 56(%rsp), %r9
    movaps 64(%rsp), %xmm0
    movaps 80(%rsp), %xmm1
    movaps 96(%rsp), %xmm2
    movaps 112(%rsp), %xmm3
    addq $136, %rsp
    rex.W jmp *%rax
    .seh_endproc
)");

namespace {

using Path = std::array<wchar_t, 32768>;
constexpr DWORD longest_folder = Path().size() - 32; // leaves room for a file's name

[[gnu::used]] const char* const mark = uthunk::loader::ownership_mark;

// For an export that this version of Windows lacks. version.dll reports failure as zero, the others as an
// HRESULT.
HRESULT not_on_this_system() {
    SetLastError(ERROR_PROC_NOT_FOUND);
    return std::wcscmp(uthunk_proxy_file, L"\\version.dll") == 0 ? 0 : E_NOTIMPL;
}

DWORD WINAPI load_runtime(void* module) {
    static Path path;
    const DWORD length = GetModuleFileNameW(static_cast<HMODULE>(module), path.data(), longest_folder);
    if (wchar_t* slash = length != 0 ? std::wcsrchr(path.data(), L'\\') : nullptr) {
        std::wcscpy(slash, L"\\uthunk.dll");
        LoadLibraryW(path.data());
    }
    return 0;
}

} // namespace

// On an export's first call, so that loading the proxy loads nothing else.
extern "C" [[gnu::used]] void* uthunk_proxy_resolve(ProxyExport* record) {
    const DWORD last_error = GetLastError();
    std::array<wchar_t, MAX_PATH + 32> path{};
    GetSystemDirectoryW(path.data(), MAX_PATH);
    HMODULE system = LoadLibraryW(std::wcscat(path.data(), uthunk_proxy_file));
    void* found = system != nullptr ? reinterpret_cast<void*>(GetProcAddress(system, record->name)) : nullptr;
    void* target = found != nullptr ? found : reinterpret_cast<void*>(not_on_this_system);
    std::atomic_ref(record->target).store(target);
    SetLastError(last_error);
    return target;
}

extern "C" BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void*) {
    if (reason == DLL_PROCESS_ATTACH) {
        uthunk::loader::run_after_loading(module, load_runtime);
    }
    return TRUE;
}
