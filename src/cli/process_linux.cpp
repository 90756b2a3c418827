#include "cli/process.hpp"

#include "base/log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace uthunk::cli {
namespace {

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        fail("could not make a pipe: {}", std::strerror(errno));
    }
    return {ends[0], ends[1]};
}

void close_handle(os::Handle handle) {
    close(static_cast<int>(handle));
}

std::optional<char> read_byte(os::Handle pipe) {
    char byte = 0;
    return TEMP_FAILURE_RETRY(read(static_cast<int>(pipe), &byte, 1)) == 1 ? std::optional(byte)
                                                                           : std::nullopt;
}

bool wait_for_byte(os::Handle pipe, std::chrono::seconds patience) {
    pollfd wanted{static_cast<int>(pipe), POLLIN, 0};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, static_cast<int>(patience.count() * 1000))) != 0;
}

bool errors_go_to_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

os::Handle standard_error() {
    return STDERR_FILENO;
}

void use_binary_streams() {}

Words own_environment() {
    Words environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        environment.emplace_back(*entry);
    }
    return environment;
}

os::Handle spawn(Words arguments, Words environment, std::optional<os::Handle> output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output) {
        posix_spawn_file_actions_adddup2(&actions, static_cast<int>(*output), STDOUT_FILENO);
    }
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                  pointers_to(arguments).data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        fail("could not start {}: {}", arguments[0], std::strerror(error));
    }
    return child;
}

int exit_status_of(os::Handle child, std::string_view name) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(static_cast<pid_t>(child), &status, 0));
    if (WIFSIGNALED(status)) {
        if (WTERMSIG(status) != SIGPIPE) {
            base::log(base::Level::error, fmt::format("{} died: {}", name, strsignal(WTERMSIG(status))));
        }
        return exit_failed;
    }
    return WEXITSTATUS(status);
}

int become(Words arguments, Words environment) {
    execvpe(arguments[0].c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
    fail("could not start {}: {}", arguments[0], std::strerror(errno));
}

void preload(Words& environment, const std::filesystem::path& library) {
    constexpr std::string_view prefix = "LD_PRELOAD=";
    std::string list = library.string();
    // LD_PRELOAD splits at spaces and colons, which a descriptor's path never has.
    if (list.find_first_of(" :") != std::string::npos) {
        list = fmt::format("/proc/self/fd/{}", open(library.c_str(), O_RDONLY));
    }
    if (const auto others = os::read_variable("LD_PRELOAD")) {
        list += ':' + *others;
    }
    std::erase_if(environment, [&](const std::string& variable) { return variable.starts_with(prefix); });
    environment.push_back(std::string(prefix) + list);
}

} // namespace uthunk::cli
