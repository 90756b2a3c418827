#pragma once

// What `uthunk repl` and `uthunk attach` need of a terminal.

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace uthunk::terminal {

// Gets the word before the cursor, such as "drone:Ta", and returns whole words.
using Completer = std::function<std::vector<std::string>(std::string_view word)>;

bool is_interactive();

// Nothing at the end of the input. With a terminal and libedit, lines can be edited and completed, and are
// kept in ~/.uthunk_history. Windows' console edits lines by itself. The completer must not throw.
std::optional<std::string> read_line(const char* prompt, const Completer& completer);

// Escapes each byte that a terminal would take for a command, or that is not UTF-8. Tabs and line ends stay.
std::string as_plain_text(std::string_view text);

} // namespace uthunk::terminal
