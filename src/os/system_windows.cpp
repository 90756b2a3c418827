#include "os/system.hpp"

#include "os/windows.hpp"

#include <array>
#include <span>

// From the C runtime. CommandLineToArgvW would bring shell32.dll into the game.
extern "C" __declspec(dllimport) int __wgetmainargs(int*, wchar_t***, wchar_t***, int expand, int* mode);

namespace uthunk::os {
namespace {

constexpr DWORD longest_text = 32768; // of a path, and of a variable

std::filesystem::path file_of(HMODULE module) {
    std::wstring name(longest_text, L'\0');
    name.resize(GetModuleFileNameW(module, name.data(), longest_text));
    return name;
}

} // namespace

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): both pass the size
std::wstring widen(std::string_view utf8) {
    std::wstring text(utf8.size(), L'\0');
    const int size = static_cast<int>(utf8.size());
    text.resize(
        static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size)));
    return text;
}

std::string narrow(std::wstring_view utf16) {
    std::string text(3 * utf16.size(), '\0');
    const int size = static_cast<int>(utf16.size());
    text.resize(static_cast<std::size_t>(
        WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, text.data(), 3 * size, nullptr, nullptr)));
    return text;
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

std::string error_text(DWORD code) {
    std::array<wchar_t, 512> buffer{};
    const DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                                        code, 0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
    std::string text = narrow({buffer.data(), length});
    text.erase(text.find_last_not_of(". \r\n") + 1);
    return text + " (error " + std::to_string(code) + ")";
}

std::filesystem::path program_file() {
    return file_of(nullptr);
}

std::filesystem::path own_module_file() {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<const wchar_t*>(own_module_file), &module);
    return file_of(module);
}

std::int64_t write_stamp(const std::filesystem::path& file) {
    // Through a handle, so that a link gives its target's time.
    HANDLE handle = CreateFileW(file.c_str(), FILE_READ_ATTRIBUTES,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                OPEN_EXISTING, 0, nullptr);
    FILETIME time{};
    if (handle != INVALID_HANDLE_VALUE) {
        GetFileTime(handle, nullptr, nullptr, &time);
        CloseHandle(handle);
    }
    return (std::int64_t{time.dwHighDateTime} << 32) | time.dwLowDateTime;
}

std::vector<std::string> program_arguments(int count, char**) {
    wchar_t** words = nullptr;
    wchar_t** environment = nullptr;
    int mode = 0;
    __wgetmainargs(&count, &words, &environment, 0, &mode);
    std::vector<std::string> arguments;
    for (const wchar_t* word : std::span(words, static_cast<std::size_t>(count))) {
        arguments.push_back(narrow(word));
    }
    return arguments;
}

std::optional<std::string> read_variable(const std::string& name) {
    const std::wstring wide_name = widen(name);
    std::wstring value(longest_text, L'\0');
    SetLastError(ERROR_SUCCESS);
    value.resize(GetEnvironmentVariableW(wide_name.c_str(), value.data(), longest_text));
    return GetLastError() == ERROR_ENVVAR_NOT_FOUND ? std::nullopt : std::optional(narrow(value));
}

void remove_variable(const std::string& name) {
    // The C runtime keeps a copy, which is what system() hands down.
    _putenv((name + '=').c_str());
    SetEnvironmentVariableW(widen(name).c_str(), nullptr);
}

Stack own_stack() {
    MEMORY_BASIC_INFORMATION region{};
    VirtualQuery(&region, &region, sizeof region);
    const auto lowest = reinterpret_cast<std::uintptr_t>(region.AllocationBase);
    return {lowest, reinterpret_cast<std::uintptr_t>(region.BaseAddress) + region.RegionSize - lowest};
}

void write_byte(Handle pipe, char byte) {
    DWORD written = 0;
    WriteFile(reinterpret_cast<HANDLE>(pipe), &byte, 1, &written, nullptr);
}

void set_inherited(Handle handle, bool inherited) {
    SetHandleInformation(reinterpret_cast<HANDLE>(handle), HANDLE_FLAG_INHERIT,
                         inherited ? HANDLE_FLAG_INHERIT : 0);
}

} // namespace uthunk::os
