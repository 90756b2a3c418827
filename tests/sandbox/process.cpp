#include "process.hpp"

#include <fcntl.h>
#include <fstream>
#include <sstream>
#include <unistd.h>
#include <utility>

#ifdef _WIN32
#include <windows.h>
#else
#include <spawn.h>
#include <sys/wait.h>
#endif

namespace view {
namespace {

void expect(bool worked, const std::string& action) {
    if (!worked) {
        throw std::runtime_error("cannot " + action);
    }
}

} // namespace

std::filesystem::path native_path(const std::string& path) {
    return std::u8string(path.begin(), path.end());
}

std::string read_file(const std::string& path) {
    std::ostringstream content;
    content << std::ifstream(native_path(path), std::ios::binary).rdbuf();
    return content.str();
}

TemporaryFile::TemporaryFile(const std::string& content) {
    static int count = 0;
    const std::u8string stem = (std::filesystem::temp_directory_path() / u8"sandbox tést 中 ").u8string();
    path = std::string(stem.begin(), stem.end()) + std::to_string(getpid()) + '-' + std::to_string(++count);
    std::ofstream(native_path(path), std::ios::binary) << content;
}

TemporaryFile::~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(native_path(path), ignored);
}

Pipe::~Pipe() {
    close_writer();
    close(ends_[0]);
}

void Pipe::write(const std::string& bytes) const {
    expect(::write(ends_[1], bytes.data(), static_cast<unsigned>(bytes.size())) == std::ssize(bytes),
           "write to a pipe");
}

char Pipe::read() const {
    char byte = 0;
    expect(::read(ends_[0], &byte, 1) == 1, "read from a pipe");
    return byte;
}

void Pipe::close_writer() {
    if (ends_[1] >= 0) {
        close(std::exchange(ends_[1], -1));
    }
}

#ifdef _WIN32
Pipe::Pipe() {
    expect(_pipe(ends_, 256, _O_BINARY | _O_NOINHERIT) == 0, "make a pipe");
    SetHandleInformation(reinterpret_cast<HANDLE>(_get_osfhandle(ends_[0])), HANDLE_FLAG_INHERIT,
                         HANDLE_FLAG_INHERIT);
}

std::string Pipe::inherited_end() const {
    return std::to_string(_get_osfhandle(ends_[0]));
}

// No argument of these tests has a quote or ends in a backslash.
Process::Process(const std::string& executable, const std::vector<std::string>& arguments) {
    std::string line = '"' + executable + '"';
    for (const std::string& argument : arguments) {
        line += " \"" + argument + '"';
    }
    SECURITY_ATTRIBUTES inherit{sizeof inherit, nullptr, TRUE};
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdOutput = startup.hStdError = CreateFileW(
        native_path(log_.path).c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
        &inherit, OPEN_EXISTING, 0, nullptr);
    PROCESS_INFORMATION child{};
    const BOOL started = CreateProcessW(native_path(executable).c_str(), native_path(line).wstring().data(),
                                        nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child);
    CloseHandle(startup.hStdOutput);
    expect(started != 0, "start " + executable);
    CloseHandle(child.hThread);
    id_ = reinterpret_cast<std::intptr_t>(child.hProcess);
}

std::string Process::outcome() const {
    auto* child = reinterpret_cast<HANDLE>(id_);
    DWORD status = 0;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &status);
    CloseHandle(child);
    return std::to_string(status) + ": " + read_file(log_.path);
}
#else
Pipe::Pipe() {
    expect(pipe(ends_) == 0 && fcntl(ends_[1], F_SETFD, FD_CLOEXEC) == 0, "make a pipe");
}

std::string Pipe::inherited_end() const {
    return std::to_string(ends_[0]);
}

Process::Process(const std::string& executable, const std::vector<std::string>& arguments) {
    std::vector<char*> words{const_cast<char*>(executable.c_str())};
    for (const std::string& argument : arguments) {
        words.push_back(const_cast<char*>(argument.c_str()));
    }
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_.path.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    expect(error == 0, "start " + executable);
    id_ = child;
}

std::string Process::outcome() const {
    int status = 0;
    waitpid(static_cast<pid_t>(id_), &status, 0);
    return (WIFEXITED(status) ? std::to_string(WEXITSTATUS(status)) : "crash") + ": " + read_file(log_.path);
}
#endif

} // namespace view
