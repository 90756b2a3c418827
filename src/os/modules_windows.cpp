#include "os/modules.hpp"

#include "os/system.hpp"
#include "os/windows.hpp"

#include <psapi.h>

#include <array>

namespace uthunk::os {

std::vector<ModuleName> module_names() {
    constexpr std::size_t most_modules = 4096;
    std::vector<HMODULE> modules(most_modules);
    DWORD bytes = 0;
    // It can fail while another thread loads a library. The program is always the first.
    if (K32EnumProcessModules(GetCurrentProcess(), modules.data(), most_modules * sizeof(HMODULE), &bytes) ==
        0) {
        modules.front() = GetModuleHandleW(nullptr);
        bytes = sizeof(HMODULE);
    }
    modules.resize(std::min(most_modules, bytes / sizeof(HMODULE)));
    std::vector<ModuleName> names;
    for (HMODULE module : modules) {
        std::array<wchar_t, MAX_PATH + 1> name{};
        K32GetModuleBaseNameW(GetCurrentProcess(), module, name.data(), MAX_PATH);
        names.push_back({to_utf8(name.data()), reinterpret_cast<std::uintptr_t>(module)});
    }
    return names;
}

std::vector<Segment> main_module_segments() {
    return segments_of(reinterpret_cast<std::uintptr_t>(GetModuleHandleW(nullptr)));
}

// Windows binds imports as it loads a library.
std::uintptr_t lazily_bound_import(std::uintptr_t /*slot*/) {
    return 0;
}

} // namespace uthunk::os
