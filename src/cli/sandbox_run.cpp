#include "cli/sandbox_run.hpp"

#include "loader/protocol.hpp"
#include "os/log.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace uthunk::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Pipe {
    int read_end;
    int write_end;
};

// Neither end reaches a child until it is handed down.
Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        fail("could not make a pipe: {}", std::strerror(errno));
    }
    return {ends[0], ends[1]};
}

std::string hand_down(int descriptor) {
    fcntl(descriptor, F_SETFD, 0);
    return std::to_string(descriptor);
}

std::string beside_this_program(const std::string& name) {
    const fs::path file = fs::read_symlink("/proc/self/exe").replace_filename(name);
    if (!fs::exists(file)) {
        fail("{} is missing", file.string());
    }
    return file.string();
}

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

pid_t spawn(Words arguments, Words environment, int output = STDOUT_FILENO) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output != STDOUT_FILENO) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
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

int exit_status_of(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status)) {
        if (WTERMSIG(status) != SIGPIPE) {
            os::log(os::Level::error, fmt::format("the sandbox died: {}", strsignal(WTERMSIG(status))));
        }
        return exit_failed;
    }
    return WEXITSTATUS(status);
}

// Until the writer closes, or `last` arrives.
std::string read_until(int descriptor, char last) {
    std::string bytes;
    char byte = 0;
    while (!bytes.ends_with(last)) {
        const ssize_t count = read(descriptor, &byte, 1);
        if (count == 1) {
            bytes += byte;
        } else if (count == 0 || errno != EINTR) {
            break;
        }
    }
    return bytes;
}

std::string sandbox_program(const std::string& profile) {
    return beside_this_program("uthunk-sandbox-" + profile);
}

// Empty if the dump is unreadable, which the sandbox has then reported.
std::string profile_for(const std::string& dump) {
    const Words known = profiles();
    const Pipe answer = make_pipe();
    const pid_t child =
        spawn({sandbox_program(known.back()), "--engine-version-of", dump}, {}, answer.write_end);
    close(answer.write_end);
    const std::string version = read_until(answer.read_end, '\n');
    close(answer.read_end);
    if (exit_status_of(child) != 0) {
        return "";
    }
    const std::string generation = "ue" + version.substr(0, version.find('.') + 1);
    const auto found =
        std::ranges::find_if(known, [&](const std::string& name) { return name.starts_with(generation); });
    return found != known.end() ? *found : known.back();
}

// LD_PRELOAD splits at spaces and colons, which a descriptor's path never has.
std::string preload_path() {
    std::string library = beside_this_program("libuthunk.so");
    if (library.find_first_of(" :") == std::string::npos) {
        return library;
    }
    return fmt::format("/proc/self/fd/{}", open(library.c_str(), O_RDONLY));
}

Words game_environment(const SandboxRun& run, int status_descriptor) {
    Words environment = run.environment;
    std::string preload = "LD_PRELOAD=" + preload_path();
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        if (variable.starts_with("LD_PRELOAD=")) {
            preload += fmt::format(":{}", variable.substr(variable.find('=') + 1));
        } else if (!variable.starts_with("UTHUNK_") || variable.starts_with(loader::timeout_variable)) {
            environment.emplace_back(variable);
        }
    }
    environment.push_back(preload);
    environment.push_back(fmt::format("{}={}", loader::status_variable, hand_down(status_descriptor)));
    return environment;
}

} // namespace

std::vector<std::string> profiles() {
    return {UTHUNK_PROFILES};
}

int run_in_sandbox(const SandboxRun& run) {
    const std::string profile = !run.profile.empty() ? run.profile
                                : run.dump.empty()   ? profiles().back()
                                                     : profile_for(run.dump);
    if (profile.empty()) {
        return exit_bad_input;
    }
    // A real game loads for longer than discovery takes. The sandbox does not, so it waits until `go` closes.
    const Pipe go = make_pipe();
    const Pipe status = make_pipe();
    Words arguments{sandbox_program(profile),  "--actors",  std::to_string(run.actors), "--ticks",
                    std::to_string(run.ticks), "--wait-fd", hand_down(go.read_end)};
    if (!run.dump.empty()) {
        arguments.insert(arguments.end(), {"--dump", run.dump});
    }
    const pid_t game = spawn(arguments, game_environment(run, status.write_end));
    close(go.read_end);
    close(status.write_end);
    std::string reports = read_until(status.read_end, static_cast<char>(loader::Status::searched));
    close(go.write_end);
    const int game_status = exit_status_of(game);
    reports += read_until(status.read_end, '\0');

    const auto reported = [&](loader::Status kind) {
        return reports.find(static_cast<char>(kind)) != std::string::npos;
    };
    if (game_status != 0) {
        return game_status;
    }
    if (!reported(loader::Status::searched)) {
        fail("libuthunk.so was not loaded into the sandbox");
    }
    return reported(loader::Status::bad_input) ? exit_bad_input
           : reported(loader::Status::failed)  ? exit_failed
                                               : 0;
}

} // namespace uthunk::cli
