#ifdef _WIN32
#include "common/system/system.hpp"

#include "common/schema/unicode.hpp"

#include <cstdio>
#include <windows.h>
#include <zlib.h>

namespace sandbox {

static_assert(sizeof(CriticalSection) == sizeof(CRITICAL_SECTION));
static_assert(sizeof(ReadWriteLock) == sizeof(SRWLOCK));

CriticalSection::CriticalSection() {
    InitializeCriticalSection(reinterpret_cast<CRITICAL_SECTION*>(storage_));
}

void CriticalSection::lock() {
    EnterCriticalSection(reinterpret_cast<CRITICAL_SECTION*>(storage_));
}

void CriticalSection::unlock() {
    LeaveCriticalSection(reinterpret_cast<CRITICAL_SECTION*>(storage_));
}

void ReadWriteLock::lock() {
    AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK*>(storage_));
}

void ReadWriteLock::unlock() {
    ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK*>(storage_));
}

void* reserve_memory(std::size_t size) {
    return VirtualAlloc(nullptr, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool commit_memory(void* start, std::size_t size) {
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

std::int64_t local_time() {
    constexpr std::int64_t from_1601_to_1970 = 116'444'736'000'000'000;
    FILETIME universal{};
    FILETIME local{};
    GetSystemTimeAsFileTime(&universal);
    FileTimeToLocalFileTime(&universal, &local);
    return (std::int64_t{local.dwHighDateTime} << 32 | local.dwLowDateTime) - from_1601_to_1970;
}

void sleep_for(int milliseconds) {
    Sleep(static_cast<DWORD>(milliseconds));
}

std::string place_in_module(const void* address) {
    // The address of another library's function is that of a `jmp [rip + offset]` through its import.
    if (const auto* code = static_cast<const unsigned char*>(address); code[0] == 0xFF && code[1] == 0x25) {
        address =
            *reinterpret_cast<void* const*>(code + 6 + *reinterpret_cast<const std::int32_t*>(code + 2));
    }
    MEMORY_BASIC_INFORMATION region{};
    VirtualQuery(address, &region, sizeof region);
    char path[MAX_PATH] = {};
    GetModuleFileNameA(static_cast<HMODULE>(region.AllocationBase), path, MAX_PATH);
    const std::string file = path;
    char offset[24];
    std::snprintf(offset, sizeof offset, "0x%x",
                  static_cast<unsigned>(static_cast<const char*>(address) -
                                        static_cast<const char*>(region.AllocationBase)));
    return (region.AllocationBase != GetModuleHandleW(nullptr) ? file.substr(file.rfind('\\') + 1) + '+'
                                                               : "") +
           offset;
}

std::string wait_for_byte(int descriptor) {
    char byte = 0;
    DWORD count = 0;
    if (ReadFile(reinterpret_cast<HANDLE>(std::intptr_t{descriptor}), &byte, 1, &count, nullptr) != 0) {
        return {};
    }
    const DWORD error = GetLastError();
    return error == ERROR_BROKEN_PIPE ? "" : "cannot read this handle (error " + std::to_string(error) + ')';
}

gzFile_s* open_gzip(const std::string& path) {
    return gzopen_w(reinterpret_cast<const wchar_t*>(to_utf16(path).c_str()), "rb");
}

} // namespace sandbox
#endif
