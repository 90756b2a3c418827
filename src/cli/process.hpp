#pragma once

// Starting other programs. Whatever cannot be done throws.

#include "os/system.hpp"

#include <chrono>

namespace uthunk::cli {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

using Words = std::vector<std::string>;

struct Pipe {
    os::Handle read_end;
    os::Handle write_end;
};

// Neither end reaches a child until it is marked as inherited.
Pipe make_pipe();
void close_handle(os::Handle handle);
// Nothing once every writer has closed.
std::optional<char> read_byte(os::Handle pipe);
// Whether read_byte() would return at once, or comes to within the time.
bool wait_for_byte(os::Handle pipe, std::chrono::seconds patience);

bool errors_go_to_terminal();
os::Handle standard_error();
// Standard input and output then pass line ends on as they are.
void use_binary_streams();

// Each is "NAME=value".
Words own_environment();

// The first argument is the program's path.
os::Handle spawn(Words arguments, Words environment, std::optional<os::Handle> output = std::nullopt);
// Waits. A crash is logged under that name, and gives exit_failed.
int exit_status_of(os::Handle child, std::string_view name);

// Hands over to a program, which is looked for on the PATH. Returns its status where the system cannot do
// that.
int become(Words arguments, Words environment);

// What makes a child load that library. On Windows a proxy beside the program does it instead.
void preload(Words& environment, const std::filesystem::path& library);

} // namespace uthunk::cli
