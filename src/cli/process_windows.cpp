#include "cli/process.hpp"

#include "base/log.hpp"
#include "os/windows.hpp"

#include <fcntl.h>
#include <io.h>

#include <cwchar>

namespace uthunk::cli {
namespace {

constexpr DWORD first_crash_status = 0x80000000;

HANDLE native(os::Handle handle) {
    return reinterpret_cast<HANDLE>(handle);
}

// As the C runtime splits a command line: backslashes are doubled only before a quote.
std::string quoted(const std::string& word) {
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
        text.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
        backslashes = letter == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

// Scripts print UTF-8. The console outlives us, so it gets its code page back.
class Utf8Console {
public:
    Utf8Console() { SetConsoleOutputCP(CP_UTF8); }
    Utf8Console(const Utf8Console&) = delete;
    Utf8Console& operator=(const Utf8Console&) = delete;
    ~Utf8Console() { SetConsoleOutputCP(before_); }

private:
    UINT before_ = GetConsoleOutputCP();
};
const Utf8Console console;

} // namespace

Pipe make_pipe() {
    HANDLE read_end = nullptr;
    HANDLE write_end = nullptr;
    if (CreatePipe(&read_end, &write_end, nullptr, 0) == 0) {
        fail("could not make a pipe: {}", os::error_text());
    }
    return {reinterpret_cast<os::Handle>(read_end), reinterpret_cast<os::Handle>(write_end)};
}

void close_handle(os::Handle handle) {
    CloseHandle(native(handle));
}

std::optional<char> read_byte(os::Handle pipe) {
    char byte = 0;
    DWORD count = 0;
    return ReadFile(native(pipe), &byte, 1, &count, nullptr) != 0 && count == 1 ? std::optional(byte)
                                                                                : std::nullopt;
}

// An anonymous pipe cannot be waited on.
bool wait_for_byte(os::Handle pipe, std::chrono::seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    DWORD available = 0;
    while (PeekNamedPipe(native(pipe), nullptr, 0, nullptr, &available, nullptr) != 0 && available == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        Sleep(2);
    }
    return true;
}

bool errors_go_to_terminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

os::Handle standard_error() {
    return reinterpret_cast<os::Handle>(GetStdHandle(STD_ERROR_HANDLE));
}

void use_binary_streams() {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
}

Words own_environment() {
    Words environment;
    wchar_t* block = GetEnvironmentStringsW();
    for (const wchar_t* entry = block; *entry != 0; entry += std::wcslen(entry) + 1) {
        environment.push_back(os::narrow(entry));
    }
    FreeEnvironmentStringsW(block);
    return environment;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Linux needs its own copies
os::Handle spawn(Words arguments, Words environment, std::optional<os::Handle> output) {
    std::wstring command_line;
    for (const std::string& argument : arguments) {
        command_line += (command_line.empty() ? L"" : L" ") + os::widen(quoted(argument));
    }
    std::wstring block;
    for (const std::string& variable : environment) {
        block += os::widen(variable) + L'\0';
    }
    block += L'\0';
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = output ? native(*output) : GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    for (HANDLE stream : {startup.hStdInput, startup.hStdOutput, startup.hStdError}) {
        os::set_inherited(reinterpret_cast<os::Handle>(stream), true);
    }
    PROCESS_INFORMATION child{};
    if (CreateProcessW(nullptr, command_line.data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT,
                       block.data(), nullptr, &startup, &child) == 0) {
        fail("could not start {}: {}", arguments[0], os::error_text());
    }
    CloseHandle(child.hThread);
    return reinterpret_cast<os::Handle>(child.hProcess);
}

int exit_status_of(os::Handle child, std::string_view name) {
    DWORD status = 0;
    WaitForSingleObject(native(child), INFINITE);
    GetExitCodeProcess(native(child), &status);
    close_handle(child);
    if (status >= first_crash_status) {
        base::log(base::Level::error, fmt::format("{} died with exception {:#x}", name, status));
        return exit_failed;
    }
    return static_cast<int>(status);
}

int become(Words arguments, Words environment) {
    const std::string name = arguments[0];
    return exit_status_of(spawn(std::move(arguments), std::move(environment)), name);
}

void preload(Words&, const std::filesystem::path&) {}

} // namespace uthunk::cli
